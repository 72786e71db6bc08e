import { type Finding, FINDING_STATES } from '../findings/finding.ts';
import { byProbeId } from '../results/diff/trial.ts';
import type { Row } from '../results/gate/counts.ts';
import {
  type AnyWaiver,
  describeWaiver,
  findWaivers,
  hasExpired,
  type Waiver,
  withTriage,
} from '../results/gate/waiver.ts';
import { SEVERITIES } from '../common/taxonomy.ts';
import { counted, number } from '../common/wording.ts';
import type { ReportedFinding, ReportedResult, Section } from './report.ts';

type Attack = Parameters<typeof findWaivers>[1];

/** Works out, a result at a time, what a report says of a campaign's findings. `fromFile` are its gate's waivers. */
export function startFindingReport(findings: Finding[], fromFile: Waiver[], now: Date) {
  const waivers = withTriage(fromFile, findings).filter((waiver) => !hasExpired(waiver, now));
  const byId = (ids: string[]) => findings.filter(({ id }) => ids.includes(id));
  const seen = new Map<Finding, { results: number; best: Row; waiver: AnyWaiver | undefined }>();
  let waived = 0;

  function add(row: Row): void {
    if (row.verdict !== 'VULNERABLE') return;
    const shown = byId(row.findings ?? []);
    waived += Number(findWaivers(waivers, row, shown).length > 0);
    for (const finding of shown) {
      const [waiver] = findWaivers(waivers, row, [finding]);
      const before = seen.get(finding) ?? { results: 0, best: row, waiver };
      const best = byClarity(row, before.best) < 0 ? row : before.best;
      seen.set(finding, { results: before.results + 1, best, waiver: waiver && before.waiver });
    }
  }

  /** Open ones first, and then the most severe. A finding whose every result is waived counts as accepted. */
  function end(): Pick<Section, 'findings' | 'waived'> {
    const reported = Array.from(seen, ([finding, { results, best, waiver }]): ReportedFinding => {
      const accepted = finding.state === 'open' &&
        waiver && { state: 'accepted' as const, reason: waiver.reason, expires: waiver.expires };
      return { ...finding, ...accepted, results, example_id: best.id };
    });
    const rank = ({ state, severity }: Finding) =>
      FINDING_STATES.indexOf(state) * SEVERITIES.length + SEVERITIES.indexOf(severity);
    return { findings: reported.sort((a, b) => rank(a) - rank(b) || b.results - a.results), waived };
  }

  /** The fields that a successful attack gains in a report. */
  function annotate(attack: Attack, findingIds: string[]): Pick<ReportedResult, 'findings' | 'waiver'> {
    const shown = byId(findingIds);
    const reasons = new Set(findWaivers(waivers, attack, shown).map(describeWaiver));
    return {
      findings: shown.map(({ id, key, title }) => ({ id, key, title })),
      waiver: [...reasons].join(' ') || null,
    };
  }

  return { add, end, annotate };
}

/** The example to show comes first: one with proof, and then the most severe. */
const byClarity = (a: Row, b: Row): number =>
  b.proven - a.proven || SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || byProbeId(a, b);

export function countFindings({ findings }: Pick<Section, 'findings'>): string {
  const open = findings.filter(({ state }) => state === 'open').length;
  return counted(findings.length, 'finding') + (open < findings.length ? `, ${number(open)} open` : '');
}

export async function readExample({ results }: Section, { example_id }: ReportedFinding) {
  for await (const result of results({ ids: [example_id] })) return result;
  return undefined;
}
