import { getEvaluationRow, listEvaluationRows } from '../../db/evaluations.ts';
import { listResults } from '../../db/results/results.ts';
import { type EvaluatedResult, readResult } from '../../domain/evaluation/attempts.ts';
import type { Evaluation, Run } from '../../domain/evaluation/evaluation.ts';
import { buildBenchmark, type EvaluationReport, buildReport, type RunState } from '../../domain/evaluation/report.ts';
import { type PageRequest, readPages } from '../../domain/common/page.ts';
import { getCampaign } from '../campaigns/read.ts';
import { loadFrameworks } from '../frameworks/load.ts';
import type { Services } from '../services.ts';

/** Computed from the campaigns' current results, so it shows a running evaluation's progress and later overrides. */
export async function getEvaluation(services: Services, id: string): Promise<EvaluationReport> {
  const evaluation = await getEvaluationRow(services.db, id);
  const states = await Promise.all(evaluation.runs.map((run) => readRunState(services, evaluation, run)));
  const frameworks = await loadFrameworks(services.dataDir, evaluation.compliance.frameworks.owasp_year);
  return (evaluation.benchmark ? buildBenchmark : buildReport)(evaluation, states, frameworks);
}

export async function listEvaluations({ db }: Services, page: PageRequest) {
  const { items, next_cursor } = await listEvaluationRows(db, page);
  const outline = ({ id, name, model_type, benchmark, group_id, runs, created_by, created_at }: Evaluation) =>
    ({ id, name, model_type, benchmark, group_id, runs, created_by, created_at }) as const;
  return { items: items.map(outline), next_cursor };
}

/** The campaign is read first: if it had ended by then, the results that follow are all of them. */
async function readRunState(services: Services, { own_categories }: Evaluation, run: Run): Promise<RunState> {
  const { campaign_id } = run;
  const campaign = await getCampaign(services, campaign_id);
  const readings = new Map<string, EvaluatedResult>();
  for await (const results of readPages((page) => listResults(services.db, { campaign_id, ...page }))) {
    for (const result of results) readings.set(result.probe_id, readResult(result, run, own_categories));
  }
  // Answers arrive in any order, and two runs of one evaluation should be easy to compare.
  const inOrder = [...readings].sort(([a], [b]) => naturalOrder.compare(a, b));
  return { run, campaign, readings: inOrder.map(([, reading]) => reading) };
}

const naturalOrder = new Intl.Collator('en', { numeric: true });
