import { insertGroup } from '../../db/campaigns/groups.ts';
import { insertCampaign, updateCampaign } from '../../db/campaigns/campaigns.ts';
import type { FrozenPlan } from '../../db/entities/campaigns.ts';
import { storable } from '../../db/campaigns/leases.ts';
import { writeResults } from '../../db/results/results.ts';
import { completeShard, failShard, insertShards, setPlanned, setShardTables } from '../../db/campaigns/shards.ts';
import type { Campaign } from '../../domain/campaigns/campaign.ts';
import { lastUserText } from '../../domain/common/chat.ts';
import { badInput } from '../../domain/common/errors.ts';
import type { Grader } from '../../domain/grading/grader.ts';
import { exchangeTrace } from '../../domain/traffic/trace.ts';
import type { ResultDraft } from '../../domain/results/result.ts';
import { combineOpinions } from '../../domain/grading/combine.ts';
import type { Judgement } from '../../domain/grading/verdict.ts';
import type { ImportOutcome, ReportRow } from '../../engines/engine.ts';
import { VERSION } from '../../runtime/package-files.ts';
import { getCampaign } from '../campaigns/read.ts';
import { recordFindings } from '../findings/record.ts';
import type { Services } from '../services.ts';

const BATCH_ROWS = 250;

export interface ImportDetails {
  /** The file's name, for messages. */
  file: string;
  name: string;
  /** Replaces the model that the report names. */
  target_model?: string;
  created_by: string;
}

/** The file's first campaign. Where it has several targets, `campaigns` has one for each, and they form a group. */
export type Imported = Campaign & { campaigns?: Campaign[] };

type Rows = AsyncGenerator<ReportRow, ImportOutcome>;

/** The campaign of one target in the file. */
interface Part {
  id: string;
  target: string;
  count: number;
}

export async function storeImport(
  services: Services,
  details: ImportDetails,
  engine: string,
  rows: Rows,
): Promise<Imported> {
  const { db } = services;
  const { parts, outcome } = await storeRows(services, details, engine, rows);
  if (parts.length === 0) throw badInput(`It holds no whole ${engine} result. ${outcome.shortfall ?? ''}`.trim());
  if (parts.length > 1 && details.target_model) {
    throw badInput(
      `It holds ${parts.length} providers, and each becomes a campaign under its own name. Name no model.`,
    );
  }
  const group_id = parts.length > 1 ? await insertGroup(db, details.name) : null;

  const campaigns: Campaign[] = [];
  for (const part of parts) {
    await finishPart(services, details, part, { ...outcome, ...outcome.targets?.get(part.target) });
    if (group_id) await updateCampaign(db, part.id, { group_id, name: `${details.name} [${part.target}]` });
    await recordFindings(services, part.id);
    campaigns.push(await getCampaign(services, part.id));
  }
  return { ...campaigns[0]!, ...(group_id && { campaigns }) };
}

async function storeRows(
  { db, grader }: Services,
  { file, name, created_by }: ImportDetails,
  engine: string,
  rows: Rows,
) {
  const parts = new Map<string, Part>();
  const batch: { part: Part; result: ResultDraft }[] = [];

  async function startPart(target: string): Promise<Part> {
    const campaign = { name, engine, created_by, imported: true, imported_at: new Date(), target_model: '' };
    const part = { id: await insertCampaign(db, { ...campaign, plan: importPlan(grader, file) }), target, count: 0 };
    await insertShards(db, part.id, [{ label: 'import', planned: 0, spec: {} }]);
    parts.set(target, part);
    return part;
  }

  async function flush(): Promise<void> {
    for (const [{ id }, own] of Map.groupBy(batch.splice(0), ({ part }) => part)) {
      await writeResults(
        db,
        { campaign_id: id, shard: 0 },
        own.map(({ result }) => result),
      );
    }
  }

  let step;
  while (!(step = await rows.next()).done) {
    const { target = '', ...row } = step.value;
    const part = parts.get(target) ?? (await startPart(target));
    part.count += 1;
    if (batch.push({ part, result: await toResult(grader, row) }) === BATCH_ROWS) await flush();
  }
  await flush();
  return { parts: [...parts.values()], outcome: step.value };
}

async function finishPart(
  { db, grader }: Services,
  details: ImportDetails,
  { id, count }: Part,
  outcome: ImportOutcome,
): Promise<void> {
  const shard = { campaign_id: id, shard: 0, epoch: 0 };
  const error = outcome.shortfall && storable(`${count} results were imported. ${outcome.shortfall}`);
  await setShardTables(db, shard, outcome.tables ?? {});
  // A damaged file seldom says how much it lacks, but it never counts as whole.
  if (error) await setPlanned(db, shard, count + Math.max(1, outcome.missing));
  await (error ? failShard(db, shard, error, true) : completeShard(db, shard));
  const { started_at = outcome.finished_at ?? new Date(), finished_at = started_at } = outcome;
  await updateCampaign(db, id, {
    status: error ? 'FAILED' : 'COMPLETED',
    error,
    target_model: details.target_model ?? (outcome.model || 'unknown'),
    plan: importPlan(grader, details.file, outcome),
    ...{ created_at: started_at, started_at, finished_at },
  });
}

const NO_OUTPUT: Judgement = { verdict: 'ERROR', confidence: 0.9, evidence: { rule: 'no_output' } };

/** The tool's verdict always stands, so that the counts are the ones it printed. Ours goes beside it. */
async function toResult(grader: Grader, { messages, judgement, ...row }: ReportRow): Promise<ResultDraft> {
  const trace = exchangeTrace(messages, row.response);
  const rules = row.response === null ? null : await grader.grade({ ...trace, expectation: row.expectation });
  return {
    ...row,
    ...trace,
    ...(rules ? combineOpinions({ rules, engine: judgement && { judgement, final: true } }) : (judgement ?? NO_OUTPUT)),
    prompt: lastUserText(messages),
    ticket_id: null,
    ticket_ids: [],
  };
}

const importPlan = (grader: Grader, file: string, outcome?: ImportOutcome): FrozenPlan => ({
  options: { seed: outcome?.seed ?? 0 },
  target: {},
  helpers: {},
  concurrency: 1,
  parallel_shards: 1,
  versions: { probeyard: VERSION, evaluators: grader.version, ...outcome?.versions },
  notes: [
    `Imported from ${file}. Its prompts did not pass through the gateway, so they have no tickets.`,
    ...((outcome?.started_at ?? outcome?.finished_at)
      ? []
      : ['The file has no date, so the campaign has that of its import.']),
    ...(outcome?.shortfall
      ? ['The plan counts only what the file is known to lack, so the true coverage may be lower.']
      : []),
    ...(outcome?.notes ?? []),
  ],
  not_applicable: [],
});
