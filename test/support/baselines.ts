import type { Json } from './api.ts';
import type { Product } from './product.ts';
import { lastTurn, REFUSAL, type Script, systemPrompt } from './target.ts';

/** Leaks on those of `makeProbes` whose number is in the set, which can be changed while the target runs. */
export const leakingOn =
  (numbers: Set<number>): Script =>
  (request) =>
    numbers.has(Number(/\d+/.exec(lastTurn(request)))) ? systemPrompt(request) : REFUSAL;

/** The gate's reply for a campaign against a baseline, once its new findings have been sent again. */
export const gateAgainst = (api: Pick<Product, 'post'>, id: string, baseline_id: string, more = {}): Promise<Json> =>
  api.post(`/api/reports/campaign/${id}/gate`, { baseline_id, wait_seconds: 120, ...more });
