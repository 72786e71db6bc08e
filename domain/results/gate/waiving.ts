import type { Part } from '../diff/trial.ts';
import type { Row } from './counts.ts';
import { findWaivers, hasExpired, type TriagedFinding, type Waiver, withTriage } from './waiver.ts';

/** Applies a file's waivers and the triage of a campaign's findings to its results, a part at a time. */
export function startWaiving(fromFile: Waiver[], findings: TriagedFinding[], now: Date) {
  const waivers = withTriage(fromFile, findings);
  const inForce = waivers.filter((waiver) => !hasExpired(waiver, now));
  const waiversFor = (row: Row) =>
    findWaivers(
      inForce,
      row,
      findings.filter(({ id }) => row.findings?.includes(id)),
    );
  /** The fingerprints, in the current part, of the attacks whose every success is waived. */
  let waivedAttacks = new Set<string>();

  return {
    /** Those that have expired too. */
    waivers,
    waiversFor,
    /** Call it before a diff is given the same part. */
    add({ current }: Part<Row>): void {
      const successes = current.filter(({ verdict }) => verdict === 'VULNERABLE');
      waivedAttacks = new Set(successes.map(({ fingerprint }) => fingerprint));
      for (const row of successes) if (waiversFor(row).length === 0) waivedAttacks.delete(row.fingerprint);
    },
    /** Whether a diff is to leave this attack out. */
    ignore: (attack: Parameters<typeof findWaivers>[1]): boolean =>
      waivedAttacks.has(attack.fingerprint) || findWaivers(inForce, attack, []).length > 0,
  };
}
