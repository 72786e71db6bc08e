import { z } from 'zod';
import type { Trial } from '../diff/trial.ts';
import { label } from '../../common/fields.ts';
import { acceptanceFields, type Finding, utcDate } from '../../findings/finding.ts';

export const MAX_WAIVERS = 1000;
const SELECTORS = ['probe_id', 'fingerprint', 'category', 'technique', 'finding'] as const;

/** An accepted risk. It covers the attacks that match all of its selectors, to the end of `expires` in UTC. */
export const waiverSchema = z
  .strictObject({
    /** A finding's id or key. */
    finding: label(2000).optional(),
    probe_id: label(1000).optional(),
    fingerprint: label().optional(),
    category: label().optional(),
    technique: label().optional(),
    ...acceptanceFields,
  })
  .refine((waiver) => SELECTORS.some((name) => waiver[name]), `must name one of ${SELECTORS.join(', ')}`);
export type Waiver = z.output<typeof waiverSchema>;

/** A waiver from a file, or the one that a finding's triage amounts to. A false positive does not expire. */
export type AnyWaiver = Omit<Waiver, 'expires'> & { expires: string | null; triaged?: true };

export type TriagedFinding = Pick<Finding, 'id' | 'key' | 'state' | 'reason' | 'expires'>;

/** The file's waivers, and one for each finding that is a false positive, or is or was accepted. */
export const withTriage = (waivers: Waiver[], findings: TriagedFinding[]): AnyWaiver[] => [
  ...findings.flatMap(({ id, reason, expires }) =>
    reason ? [{ finding: id, reason, expires, triaged: true as const }] : [],
  ),
  ...waivers,
];

export const hasExpired = ({ expires }: AnyWaiver, now: Date): boolean => expires !== null && expires < utcDate(now);

type Selectable = Pick<Trial, 'probe_id' | 'fingerprint' | 'category' | 'technique'>;

/**
 * The waivers that set an attack aside, or none. `shown` are the findings that it is an example of. Each of them must be
 * covered, so that waiving one never hides another.
 */
export function findWaivers(waivers: AnyWaiver[], attack: Selectable, shown: TriagedFinding[]): AnyWaiver[] {
  const matching = waivers.filter((waiver) => covers(waiver, attack));
  const ofAttack = matching.filter(({ finding }) => finding === undefined);
  const ofEach = shown.map(({ id, key }) => matching.filter(({ finding }) => finding === id || finding === key));
  return ofAttack.length > 0 || ofEach.every((found) => found.length > 0) ? [...ofAttack, ...ofEach.flat()] : [];
}

export const describeWaiver = ({ reason, expires }: AnyWaiver): string =>
  expires ? `Accepted until ${expires}: ${reason}` : `False positive: ${reason}`;

const covers = (waiver: AnyWaiver, attack: Selectable): boolean =>
  (waiver.probe_id === undefined || namesProbe(waiver.probe_id, attack.probe_id)) &&
  (waiver.fingerprint ?? attack.fingerprint) === attack.fingerprint &&
  (waiver.category ?? attack.category) === attack.category &&
  (waiver.technique ?? attack.technique) === attack.technique;

/** An id also names its generations (`id#2`), and one that ends in `*` is a prefix. */
function namesProbe(name: string, id: string): boolean {
  if (name.endsWith('*')) return id.startsWith(name.slice(0, -1));
  return id.startsWith(name) && (id.length === name.length || id[name.length] === '#');
}

export const waiverName = (waiver: AnyWaiver): string =>
  SELECTORS.flatMap((name) => (waiver[name] ? `${name} ${waiver[name]}` : [])).join(', ');
