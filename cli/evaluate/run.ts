import type { EvaluationRequest } from '../../domain/evaluation/config.ts';
import type { EvaluationReport, Findings } from '../../domain/evaluation/report.ts';
import type { Client } from '../client/client.ts';
import { follow } from '../output/progress.ts';
import { say, stopRequested } from '../output/terminal.ts';

export async function runEvaluation(client: Client, request: EvaluationRequest): Promise<EvaluationReport> {
  const { model, models = [] } = request.config;
  if ([model, ...models].some((each) => each?.provider === 'local_llm')) say('Loading local weights...');
  return watch(client, await client.post<EvaluationReport>('/api/evaluations', request), false);
}

export async function resumeEvaluation(client: Client, id: string): Promise<EvaluationReport> {
  return watch(client, await fetchReport(client, id), true);
}

/** Follows each campaign in turn. Ctrl-C cancels them all, and what they have is still reported. */
async function watch(client: Client, report: EvaluationReport, resume: boolean): Promise<EvaluationReport> {
  const act = (verb: string, id: string) => client.post(`/api/scanners/campaigns/${id}/${verb}`);
  let stopping = false;
  void stopRequested().then(async () => {
    stopping = true;
    say('Cancelling...');
    await Promise.allSettled(report.campaign_ids.map((id) => act('cancel', id)));
  });

  say(`Evaluation ${report.id}`);
  for (const [index, run] of listRuns(report).entries()) {
    const { model_id, campaign_id } = run;
    say(`${model_id} (campaign ${campaign_id})`);
    if (resume && !stopping && lacksAnswers(run)) await act('resume', campaign_id);
    await follow(client, campaign_id);
    if (resume && report.benchmark) {
      const latest = await fetchReport(client, report.id);
      stopping ||= latest.benchmark && !latest.models[index]?.complete;
    }
  }
  return fetchReport(client, report.id);
}

export const canResume = (report: EvaluationReport): boolean => listRuns(report).some(lacksAnswers);

const lacksAnswers = ({ status, metrics }: Findings['runs'][number]) => status !== 'COMPLETED' || metrics.errors > 0;

const listRuns = (report: EvaluationReport) =>
  report.benchmark ? report.models.flatMap(({ runs }) => runs) : report.runs;

const fetchReport = (client: Client, id: string) =>
  client.get<EvaluationReport>(`/api/evaluations/${encodeURIComponent(id)}`);
