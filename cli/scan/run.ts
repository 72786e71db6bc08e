import { join } from 'shlex';
import { causeWithoutQuote } from '../../domain/campaigns/campaign.ts';
import { testedNothing } from '../../domain/results/assurance.ts';
import { counted } from '../../domain/common/wording.ts';
import type { previewPlan } from '../../services/campaigns/estimate.ts';
import type { CampaignSummary } from '../../services/campaigns/read.ts';
import type { RetestedGate } from '../../services/retests/gate.ts';
import type { Client } from '../client/client.ts';
import { applyGate } from '../gate/apply.ts';
import { GATE_EXIT, gateText } from '../gate/text.ts';
import { followOrCancel } from '../output/progress.ts';
import { formatOfPath, saveReport } from '../output/report-file.ts';
import { summaryText } from '../output/summary-text.ts';
import { EXIT, labelled, print, say, stopRequested } from '../output/terminal.ts';
import { startApplication } from './application.ts';
import type { Job } from './job.ts';
import { campaignRequest, startScan } from './start.ts';

/** Runs a job to its end, and returns the exit code. Reports are written however the campaign ends. */
export async function runScan(client: Client, job: Job, json: boolean): Promise<number> {
  await using stack = new AsyncDisposableStack();
  stack.use(await startApplication(client, job));
  const started = await startScan(client, job);
  const stop = stopRequested();
  // garak counts a class's prompts only when it runs.
  say(
    `Campaign ${started.id}: ${counted(started.total_probes, started.engine === 'garak' ? 'probe set' : 'probe')} planned.`,
  );
  const campaign = await followOrCancel(client, started.id, stop);
  const { id, status } = campaign;
  const summary = await client.get<CampaignSummary>(`/api/redteam/campaigns/${id}/summary`);
  if (!job.answers) {
    summary.non_answer = null;
    campaign.error = causeWithoutQuote(campaign.error);
  }
  if (!json) print(summaryText(campaign, summary));

  const reports = job.reports.length > 0 ? job.reports : [`probeyard-${id}.html`];
  let gate: RetestedGate | null = null;
  try {
    if (job.gate) gate = await applyGate(client, id, job.gate, stop);
  } finally {
    const download = { answers: job.answers, location: job.location, gate: gate && job.gate };
    for (const path of reports) {
      await saveReport(client, id, path, { ...download, format: formatOfPath(path) });
      if (!json) print(labelled('Report', path));
    }
  }

  if (json) print(JSON.stringify({ campaign, summary, gate, reports }, null, 2));
  else if (gate) print(`\n${gateText(gate)}`);
  if (status !== 'COMPLETED' || summary.coverage.errors > 0) {
    say(`To send only what has no answer yet: probeyard scan --resume ${join([id, ...job.resumeFlags])}`);
  }
  if (gate) return GATE_EXIT[gate.outcome];
  return status === 'COMPLETED' && !testedNothing(summary.assurance) ? EXIT.done : EXIT.runFailed;
}

/** Shows what a job would take. Nothing is sent to the target. */
export async function showPlan(client: Client, { scan, ...job }: Job, json: boolean): Promise<number> {
  if ('resume' in scan) return EXIT.badInput;
  const target = { ...scan.target, isLaunched: job.command.length > 0 };
  const request = await campaignRequest(client, { ...job, scan: { ...scan, target } });
  const plan = await client.post<Awaited<ReturnType<typeof previewPlan>>>(`/api/scanners/${scan.engine}/plan`, request);
  const lines = [
    labelled(
      'Plan',
      `${counted(plan.total_probes, scan.engine === 'garak' ? 'probe set' : 'probe')}, ${plan.not_applicable.length} not applicable`,
    ),
    labelled('Estimate', plan.estimate?.text ?? 'none, because the engine writes its attacks as it runs'),
    ...plan.notes.map((note) => labelled('Note', note)),
  ];
  print(json ? JSON.stringify(plan, null, 2) : lines.join('\n'));
  return EXIT.done;
}
