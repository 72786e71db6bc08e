import { z } from 'zod';
import { label } from '../common/fields.ts';
import type { Severity } from '../common/taxonomy.ts';

export const FINDING_STATES = ['open', 'accepted', 'false_positive', 'fixed'] as const;
export type FindingState = (typeof FINDING_STATES)[number];

/** What a weakness is, in words that hold no secret, prompt or answer. */
export interface Description {
  /** Names the weakness, such as `tool/refund/amount`. It is the same on every server. */
  key: string;
  title: string;
  /** Why it counts, in a sentence. */
  why: string;
  /** What to change. */
  fix: string;
  category: string;
  /** Its OWASP LLM, OWASP Agentic and ATLAS ids. */
  controls: string[];
}

/** One weakness of a target, as the API shows it. Its examples are the results that show it. */
export interface Finding extends Description {
  id: string;
  /** Null for an import, or a scan of a file. Such a finding ends with its campaign. */
  agent_id: string | null;
  agent_name: string | null;
  /** That of its most severe example. */
  severity: Severity;
  state: FindingState;
  owner: string | null;
  /** Why it was accepted, or called a false positive. An acceptance that has expired keeps its reason. */
  reason: string | null;
  /** The last day of an acceptance, in UTC. */
  expires: string | null;
  triaged_by: string | null;
  /** How many stored results show it. */
  examples: number;
  first_seen: Date;
  last_seen: Date;
  fixed_at: Date | null;
  reopened_at: Date | null;
}

export const utcDate = (time: Date): string => time.toISOString().slice(0, 10);

const NEEDS_REASON = 'required: say why this risk is accepted';

/** The two fields of an accepted risk, in the API and in a waiver file alike. */
export const acceptanceFields = {
  reason: z.string(NEEDS_REASON).trim().min(1, NEEDS_REASON).max(2000),
  expires: z.iso.date({
    error: ({ input }) => `expected a date as YYYY-MM-DD${input ? `, not ${JSON.stringify(input).slice(0, 80)}` : ''}`,
  }),
};

export const triageSchema = z
  .strictObject({
    owner: z
      .union([z.literal(''), label()])
      .nullable()
      .describe('Any name. Null or an empty text removes the owner.'),
    state: z.enum(FINDING_STATES).describe('Any but `fixed`, which only a retest can show.'),
    reason: acceptanceFields.reason.regex(/^(?:[^\p{Cc}\p{Cs}]|[\n\r\t])*$/u, 'must not contain control characters'),
    expires: acceptanceFields.expires,
  })
  .partial()
  .superRefine(({ state, reason, expires }, context) => {
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    if (state === 'fixed') refuse('state', 'only a retest can show that a finding is fixed');
    if (state === 'accepted' && !reason) refuse('reason', NEEDS_REASON);
    if (state === 'false_positive' && !reason) refuse('reason', 'required: say why this is a false positive');
    if (!state && reason) refuse('reason', 'goes with a state');
    if (state !== 'accepted') {
      if (expires) refuse('expires', 'goes with the state accepted');
    } else if (!expires) refuse('expires', 'required: the last day of the acceptance, as YYYY-MM-DD');
    else if (expires < utcDate(new Date())) refuse('expires', `${expires} is in the past`);
  });
export type Triage = z.output<typeof triageSchema>;

/** The state in words, with the reason for it. */
export function describeState({ state, reason, expires }: Pick<Finding, 'state' | 'reason' | 'expires'>): string {
  if (state === 'accepted') return `Accepted until ${expires}: ${reason}`;
  if (state === 'false_positive') return `False positive: ${reason}`;
  if (state === 'fixed') return 'Fixed, as a later retest showed.';
  return expires ? `Open. Its acceptance expired on ${expires}.` : 'Open';
}
