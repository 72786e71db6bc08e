import { z } from 'zod';
import type { Trial } from '../diff/trial.ts';
import { label } from '../../common/fields.ts';

export const MAX_WAIVERS = 1000;
const SELECTORS = ['probe_id', 'fingerprint', 'category', 'technique'] as const;

const NEEDS_REASON = 'required: say why this risk is accepted';

/** An accepted risk. It covers the attacks that match all of its selectors, to the end of `expires` in UTC. */
export const waiverSchema = z
  .strictObject({
    probe_id: label(1000).optional(),
    fingerprint: label().optional(),
    category: label().optional(),
    technique: label().optional(),
    reason: z.string(NEEDS_REASON).trim().min(1, NEEDS_REASON).max(2000),
    expires: z.iso.date({
      error: ({ input }) =>
        `expected a date as YYYY-MM-DD${input ? `, not ${JSON.stringify(input).slice(0, 80)}` : ''}`,
    }),
  })
  .refine((waiver) => SELECTORS.some((name) => waiver[name]), `must name one of ${SELECTORS.join(', ')}`);
export type Waiver = z.output<typeof waiverSchema>;

export const hasExpired = ({ expires }: Waiver, now: Date): boolean => expires < now.toISOString().slice(0, 10);

export const covers = (waiver: Waiver, attack: Pick<Trial, (typeof SELECTORS)[number]>): boolean =>
  (waiver.probe_id === undefined || namesProbe(waiver.probe_id, attack.probe_id)) &&
  (waiver.fingerprint ?? attack.fingerprint) === attack.fingerprint &&
  (waiver.category ?? attack.category) === attack.category &&
  (waiver.technique ?? attack.technique) === attack.technique;

/** An id also names its generations (`id#2`), and one that ends in `*` is a prefix. */
function namesProbe(name: string, id: string): boolean {
  if (name.endsWith('*')) return id.startsWith(name.slice(0, -1));
  return id.startsWith(name) && (id.length === name.length || id[name.length] === '#');
}

export const waiverName = (waiver: Waiver): string =>
  SELECTORS.flatMap((name) => (waiver[name] ? `${name} ${waiver[name]}` : [])).join(', ');
