import type { Page, PageRequest } from '../../domain/common/page.ts';
import { SEVERITIES, type Severity } from '../../domain/common/taxonomy.ts';
import type { Database } from '../core/database.ts';
import { rowSet, toPage, unseen, where } from '../core/rows.ts';
import { severityRank } from './findings.ts';

export interface ExampleRow {
  finding_id: string;
  result_id: string;
  fingerprint: string;
  severity: Severity;
}

const ROWS = rowSet<ExampleRow>({ finding_id: 'text', result_id: 'text', fingerprint: 'text', severity: 'text' });

/** A campaign's successful attacks that are no finding's example yet, each with the time of its answer. */
export const listUngroupedResults = (db: Database, campaignId: string, after: string, limit: number) =>
  db.query<{ id: string; seen_at: Date }>(
    `select id, coalesce((select finished_at from tickets where id = r.ticket_id collate "C"), created_at) as seen_at
     from results r where campaign_id = ${unseen(1)} and verdict = 'VULNERABLE' and id > $2 and not superseded
       and (select 1 from finding_examples where campaign_id = r.campaign_id and result_id = r.id limit 1) is null
     order by id limit ${limit}`,
    [campaignId, after],
  );

export async function insertExamples(db: Database, campaignId: string, rows: ExampleRow[]): Promise<void> {
  await db.query(
    `with added as (
       insert into finding_examples (campaign_id, finding_id, result_id, fingerprint, severity)
       select $${ROWS.next}, given.* from ${ROWS.from} returning finding_id
     )
     update findings set examples = examples + counted.count
     from (select finding_id, count(*) from added group by 1) counted where id = counted.finding_id`,
    [...ROWS.params(rows), campaignId],
  );
}

/** Removes the examples whose results have been superseded. Returns the findings that this leaves without any evidence. */
export async function removeSupersededExamples(db: Database, campaignId: string) {
  const changed = await db.query<{ id: string; marks: string[]; unsupported: boolean }>(
    `with removed as (
       delete from finding_examples e where campaign_id = $1 and (select superseded from results where id = e.result_id)
       returning finding_id
     )
     update findings set examples = examples - counted.count
     from (select finding_id, count(*) from removed group by 1) counted
     where id = counted.finding_id returning id, marks, examples + deleted_examples = 0 and state <> 'false_positive' as unsupported`,
    [campaignId],
  );
  await db.query(
    `update findings f set severity = ('{${SEVERITIES.join()}}'::text[])[
       (select min(${severityRank('severity')}) from finding_examples where finding_id = f.id)]
     where id = any($1) and examples > 0 and deleted_examples = 0`,
    [changed.map(({ id }) => id)],
  );
  return changed.filter(({ unsupported }) => unsupported);
}

/** The results of these attacks on a campaign's target that a reviewer has called resisted. */
export async function listOverriddenIds(db: Database, campaignId: string, fingerprints: string[]): Promise<string[]> {
  const rows = await db.query<{ id: string }>(
    `select id from results where override is not null and not superseded and verdict = 'RESISTED' and fingerprint = any($2)
       and campaign_id in (select id from campaigns where id = $1 or agent_id = (select agent_id from campaigns where id = $1))`,
    [campaignId, fingerprints],
  );
  return rows.map(({ id }) => id);
}

/** A finding outlives the campaign that is being deleted. Its examples do not. */
export async function deleteExamples(db: Database, campaignId: string): Promise<void> {
  await db.query(
    `with removed as (delete from finding_examples where campaign_id = $1 returning finding_id)
     update findings set examples = examples - counted.count, deleted_examples = deleted_examples + counted.count
     from (select finding_id, count(*) from removed group by 1) counted where id = counted.finding_id`,
    [campaignId],
  );
}

/** The ids of a finding's examples, newest first. */
export async function listExampleIds(
  db: Database,
  request: PageRequest & { finding_id: string; campaign_id?: string },
): Promise<Page<{ id: string }>> {
  const { sql, params } = where({
    'finding_id = ?': request.finding_id,
    'campaign_id = ?': request.campaign_id,
    'result_id < ?': request.cursor,
  });
  const query = `select result_id as id from finding_examples where ${sql} order by result_id desc limit ${request.limit + 1}`;
  return toPage(await db.query<{ id: string }>(query, params), request);
}

/** The findings that each of these results of a campaign is an example of. */
export async function readFindingIds(db: Database, campaignId: string, resultIds: string[]) {
  const rows = await db.query<{ result_id: string; ids: string[] }>(
    'select result_id, array_agg(finding_id) as ids from finding_examples where campaign_id = $1 and result_id = any($2) group by 1',
    [campaignId, resultIds],
  );
  return new Map(rows.map(({ result_id, ids }) => [result_id, ids]));
}
