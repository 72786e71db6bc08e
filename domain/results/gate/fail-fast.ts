import { z } from 'zod';
import { listOf } from '../../common/fields.ts';
import { SEVERITIES, type Severity, SEVERITY_WEIGHT } from '../../common/taxonomy.ts';
import { sumCounts } from '../tally.ts';
import type { GateCounts } from './counts.ts';
import { gateRulesSchema } from './rules.ts';
import type { Threshold } from './threshold.ts';

/** The part of a gate that a scan can be seen to fail before it ends. It is stored as it was given. */
export const failFastSchema = z
  .strictObject({ fail_on: listOf(z.unknown()), waivers: z.array(z.unknown()).default([]) })
  .superRefine((given, context) => {
    const { data, error } = gateRulesSchema.safeParse(given);
    for (const { path, message } of error?.issues ?? []) context.addIssue({ code: 'custom', path, message });
    if (data?.fail_on.some(({ kind }) => kind === 'severity' || kind === 'rate') === false) {
      context.addIssue({ code: 'custom', path: ['fail_on'], message: NEEDS_THRESHOLD });
    }
  });
export type FailFast = z.output<typeof failFastSchema>;

export const NEEDS_THRESHOLD =
  'needs a severity or a rate to fail on, since a risk or a regression shows only at the end';

/** The severities at which a success counts towards one of the thresholds. */
export const countedSeverities = (thresholds: Threshold[]): Severity[] =>
  SEVERITIES.filter((severity) =>
    thresholds.some(
      (each) =>
        each.kind === 'rate' ||
        (each.kind === 'severity' && SEVERITY_WEIGHT[severity] >= SEVERITY_WEIGHT[each.severity]),
    ),
  );

/** Whether the gate fails however the rest of the plan goes. `mostProbes` is Infinity for a plan that can still grow. */
export function cannotPass(counts: Pick<GateCounts, 'tallies'>, thresholds: Threshold[], mostProbes: number): boolean {
  const findings = [...counts.tallies.values()].filter(({ verdict }) => verdict === 'VULNERABLE');
  return thresholds.some((threshold) =>
    threshold.kind === 'rate'
      ? findings.length > 0 && sumCounts(findings) / mostProbes >= threshold.rate
      : findings.some(({ severity }) => countedSeverities([threshold]).includes(severity)),
  );
}
