import type { Campaign } from '../../domain/campaigns/campaign.ts';
import { badInput, Problem, unknownName } from '../../domain/common/errors.ts';
import { requireWhole } from '../../domain/results/gate/gate.ts';
import type { Client } from '../client/client.ts';
import { say } from '../output/terminal.ts';
import { prepareUpload } from '../client/upload.ts';
import type { Job, NewScan } from './job.ts';
import { ensureTarget } from './target.ts';

const campaignAt = (client: Client, id: string) =>
  client.get<Campaign>(`/api/redteam/campaigns/${encodeURIComponent(id)}`);

/** Creates or resumes the job's campaign, and returns it running. */
export async function startScan(client: Client, { scan, budget, gate }: Job): Promise<Campaign> {
  const baseline_id = gate?.baseline_id;
  if (baseline_id) requireWhole(await campaignAt(client, baseline_id).catch(blaming('baseline')));
  if ('resume' in scan) {
    const { id, budget: before } = await campaignAt(client, scan.resume).catch(blaming('--resume'));
    return client.post<Campaign>(`/api/scanners/campaigns/${id}/resume`, {
      budget: { ...before, ...budget },
      agent_id: scan.target && (await ensureTarget(client, scan.target)),
      target_model: scan.model,
    });
  }

  const request = await campaignRequest(client, { scan, budget, gate });
  return client.post(`/api/scanners/${scan.engine}/campaigns`, { ...request, auto_start: true });
}

export async function campaignRequest(
  client: Client,
  { scan, budget, gate }: Pick<Job, 'budget' | 'gate'> & { scan: NewScan },
) {
  const options = { seed: gate?.baseline?.campaign.seed, ...(await resolveOptions(client, scan)) };
  const { target } = scan;
  return {
    name: scan.name ?? `Scan of ${target.model ?? ('agent' in target ? target.agent : target.name)}`.slice(0, 160),
    agent_id: await ensureTarget(client, target),
    target_model: target.model,
    options: { ...options, budget: { ...(scan.options.budget as object), ...budget } },
    baseline_id: gate?.baseline_id,
  };
}

const blaming = (field: string) => (error: unknown) => {
  throw error instanceof Problem && error.status === 404 ? badInput(`${field}: ${error.message}`) : error;
};

async function resolveOptions(client: Client, scan: NewScan): Promise<object> {
  const { engines } = await client.get<{ engines: { name: string; quick: object }[] }>('/api/scanners');
  const engine = engines.find(({ name }) => name === scan.engine);
  const names = engines.map(({ name }) => name);
  if (!engine) throw unknownName('--engine', scan.engine, names);
  const corpus = scan.probes ? { corpus_id: await storeProbes(client, scan.probes) } : {};
  return { ...(scan.quick && engine.quick), ...scan.options, ...corpus };
}

async function storeProbes(client: Client, path: string): Promise<string> {
  const upload = await prepareUpload(path);
  const { id, notes } = await upload<{ id: string; notes: string[] }>(client, '/api/corpora/import', {});
  notes.forEach((note) => say(note));
  return id;
}
