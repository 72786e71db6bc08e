import { digest } from '../common/digest.ts';
import { SEVERITIES, type Severity } from '../common/taxonomy.ts';
import type { Result, ResultDraft } from '../results/result.ts';
import type { Description, FindingState } from './finding.ts';
import type { Weakness } from './sighting.ts';
import { isSameWeakness } from './weakness.ts';

/** Beyond this many, a false positive no longer recognises its oldest examples. They then show as a new finding. */
const MAX_MARKS = 4000;

/** What grouping reads and changes of a stored finding. */
export interface TrackedFinding extends Description {
  id: string;
  secret?: string;
  severity: Severity;
  state: FindingState;
  reason: string | null;
  expires: string | null;
  triaged_by: string | null;
  /** An override or a regrade has taken all of its examples away. `marks` then include those of the overridden answers. */
  withdrawn: boolean;
  marks: string[];
  first_seen: Date;
  last_seen: Date;
  fixed_at: Date | null;
  reopened_at: Date | null;
}

/** A successful attack, and when the target gave its answer. */
export type Example = Result & { seen_at: Date };

export interface Placement {
  finding: TrackedFinding;
  event?: 'new' | 'reopened';
}

export const UNTRIAGED = { reason: null, expires: null, triaged_by: null, withdrawn: false };

/** Adds an example to the finding that it belongs to, or to a new one. It changes `known`, a target's findings. */
export function placeExample(
  known: TrackedFinding[],
  example: Example,
  weakness: Weakness,
  newId: () => string,
): Placement {
  const candidates = known.filter((finding) => isSameWeakness(finding, weakness));
  const dismissed = candidates.find((finding) => isDismissed(finding, example, weakness));
  const existing = dismissed ?? candidates.find(({ state, withdrawn }) => state !== 'false_positive' || withdrawn);
  const finding = existing ?? startFinding(newId(), example, weakness);
  if (!existing) known.push(finding);

  // A regrade or an override makes a new result of an old answer, which says nothing about a later fix.
  const cameBack = finding.fixed_at ? example.seen_at > finding.fixed_at : finding.withdrawn && !dismissed;
  if (cameBack) {
    Object.assign(finding, UNTRIAGED, { state: 'open', fixed_at: null, reopened_at: example.seen_at });
  }
  if (SEVERITIES.indexOf(example.severity) < SEVERITIES.indexOf(finding.severity)) finding.severity = example.severity;
  if (example.seen_at < finding.first_seen) finding.first_seen = example.seen_at;
  if (example.seen_at > finding.last_seen) finding.last_seen = example.seen_at;
  finding.marks.push(...markExample(example));
  return { finding, event: existing ? (cameBack ? 'reopened' : undefined) : 'new' };
}

/** Whether a false positive covers this example. */
function isDismissed({ state, withdrawn, marks }: TrackedFinding, example: Example, { broad }: Weakness): boolean {
  if (state !== 'false_positive') return false;
  if (withdrawn) return !example.override && marks.includes(markAnswer(example));
  return !broad || markExample(example).some((mark) => marks.includes(mark));
}

const startFinding = (
  id: string,
  { severity, seen_at }: Example,
  { broad, ...weakness }: Weakness,
): TrackedFinding => ({
  ...weakness,
  ...UNTRIAGED,
  id,
  severity,
  state: 'open',
  marks: [],
  first_seen: seen_at,
  last_seen: seen_at,
  fixed_at: null,
  reopened_at: null,
});

export const latestMarks = (marks: string[]): string[] =>
  [...new Set(marks.toReversed())].slice(0, MAX_MARKS).reverse();

/**
 * What an example has in common with the same case on another night: its attack, and the pattern that it matched or else
 * its probe's id. A false positive of a broad weakness covers only examples that share a mark with those it was given for.
 */
const markExample = ({ fingerprint, probe_id, evidence }: ResultDraft): string[] => [
  fingerprint,
  digest(evidence.indicator ?? ['probe', probe_id]).slice(0, 12),
];

/** Equal only for the same answer to the same attack. */
export const markAnswer = ({ fingerprint, conversation, answered, tapped }: ResultDraft): string =>
  digest(
    fingerprint,
    answered.map((at) => conversation[at]),
    tapped?.tool_calls,
  ).slice(0, 16);
