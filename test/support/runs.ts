import type { GatedCampaign } from '../../domain/results/gate/gate.ts';
import type { Row } from '../../domain/results/gate/counts.ts';
import type { Verdict } from '../../domain/grading/verdict.ts';
import { tally } from './tallies.ts';

export interface GatedRun {
  campaign: GatedCampaign;
  trials: Row[];
}

const LETTERS: Record<string, Verdict> = {
  V: 'VULNERABLE',
  r: 'RESISTED',
  i: 'INCONCLUSIVE',
  b: 'BLOCKED',
  e: 'ERROR',
};

/** One result for each letter, named `p0`, `p1` and so on. A space is a probe that the campaign lacks. */
export const trials = (verdicts: string, fields: (index: number) => Partial<Row> = () => ({})): Row[] =>
  [...verdicts].flatMap((letter, index) => {
    const [id, verdict] = [`p${index}`, LETTERS[letter]];
    if (!verdict) return [];
    const identity = { id: `res_${id}`, probe_id: id, fingerprint: id, hard_evidence: [] };
    return { ...tally('secrets', verdict, 1), ...identity, ...fields(index) };
  });

export function run(given: string | Row[], campaign: Partial<GatedCampaign> = {}): GatedRun {
  const rows = typeof given === 'string' ? trials(given) : given;
  const head = { id: 'cmp_1', status: 'COMPLETED', seed: 1, versions: {}, error: null } as const;
  return {
    campaign: { ...head, total_probes: rows.length, breadth: null, target_model: 'm', options: {}, ...campaign },
    trials: rows,
  };
}
