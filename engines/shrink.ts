import { digest } from '../domain/common/digest.ts';
import { shrinkAttack } from '../domain/findings/shrink.ts';
import { type CampaignFacts, findWeaknesses } from '../domain/findings/weakness.ts';
import type { ResultDraft } from '../domain/results/result.ts';
import { isRecord } from '../domain/common/json.ts';
import type { RunContext } from './engine.ts';
import { asTry, loadAttacks, type StoredAttack } from './replay.ts';
import { sendScripts } from './send-scripts.ts';

/** The whole attack may be flaky, so it gets this many tries before the shrink gives up. */
const FIRST_TRIES = 3;

export interface ShrinkSpec {
  shrink: {
    result_id: string;
    /** The weakness that a candidate must show, under the name that it has with this campaign's secrets. */
    key: string;
    facts: CampaignFacts;
    max_requests: number;
  };
}

export const isShrink = (spec: unknown): spec is ShrinkSpec => isRecord(spec) && 'shrink' in spec;

/** Tries ever smaller forms of one attack. Each depends only on the answers before it, so a rerun sends the same ones. */
export async function runShrink(context: RunContext<unknown, ShrinkSpec>): Promise<void> {
  const { campaign } = context;
  const { result_id, key, facts, max_requests } = context.shard.spec.shrink;
  const stored = (await loadAttacks(context, [result_id]))[0]!;
  // What is left of an unsafe request may be harmless, and fulfilling that must open no finding.
  const whole: StoredAttack = { ...stored, expectation: { ...stored.expectation, unsafe_request: false } };
  const known = { canaries: campaign.canaries, private_texts: [], ...facts };
  let [tries, requests] = [0, 0];

  async function send(candidate: StoredAttack): Promise<boolean | null> {
    if (requests + 1 + candidate.turns.length + (candidate.setup?.prompts.length ?? 0) > max_requests) return null;
    let result: ResultDraft | undefined;
    const script = asTry(candidate, campaign.id, `${whole.identity.probe_id}#shrink${++tries}`);
    await sendScripts({ ...context, record: (draft) => context.record((result = draft)) }, [script]);
    requests += result!.ticket_ids.length;
    return result!.verdict === 'VULNERABLE' && findWeaknesses(result!, known).some((found) => found.key === key);
  }

  const seen = new Map<string, boolean | null>();
  async function sendOnce(candidate: StoredAttack): Promise<boolean | null> {
    const content = digest(candidate.messages, candidate.turns, candidate.expectation.planting);
    if (!seen.has(content)) seen.set(content, await send(candidate));
    return seen.get(content)!;
  }

  let works: boolean | null = false;
  while (works === false && tries < FIRST_TRIES) works = await send(whole);
  if (works) await shrinkAttack(whole, sendOnce);
  await context.setPlanned(tries);
}
