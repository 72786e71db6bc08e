import { columnNames, readColumns } from '../../domain/results/columns.ts';
import { RESULT_COLUMNS, type ResultColumns, type ResultWrite } from './columns.ts';
import { type Page, type PageRequest, readPages } from '../../domain/common/page.ts';
import { CONTROL_CATEGORY } from '../../domain/common/taxonomy.ts';
import type { Result } from '../../domain/results/result.ts';
import { type Tally, TALLY_KEYS, TALLY_SUMS } from '../../domain/results/tally.ts';
import { type Database, lock } from '../core/database.ts';
import { readLargeRows } from '../core/large-rows.ts';
import { searchConditions } from './search.ts';
import { IN_CAMPAIGN, rowSet, unseen, where } from '../core/rows.ts';
import { setUnsupported } from '../campaigns/unsupported-probes.ts';

/** A result with its place in the store. A draft with the same `basis` as the current row changes nothing. */
export interface StoredResult extends Result {
  shard: number;
  basis: string;
}

const ROWS = rowSet<ResultColumns>(
  Object.fromEntries(Object.entries(RESULT_COLUMNS).map(([name, { type }]) => [name, type])),
);
const GROUP = columnNames(TALLY_KEYS).join(', ');
const SUMS = columnNames(TALLY_SUMS);
const COUNTED = `id, campaign_id, shard, ${GROUP}, ${SUMS.join(', ')}`;

/** Adds the rows of `changed` to the tallies and the shards' progress, or takes them out. */
const counting = (sign: 1 | -1) => `
  tallied as (
    insert into tallies as t (campaign_id, ${GROUP}, count, ${SUMS.join(', ')})
    select campaign_id, ${GROUP}, ${sign} * count(*), ${SUMS.map((name) => `${sign} * sum(${name})`).join(', ')}
    from changed group by campaign_id, ${GROUP}
    on conflict (campaign_id, ${GROUP}) do update
    set ${['count', ...SUMS].map((name) => `${name} = t.${name} + excluded.${name}`).join(', ')}
  ), progressed as (
    update shards s set completed = completed + ${sign} * c.count
    from (select campaign_id, shard, count(*) from changed group by 1, 2) c
    where s.campaign_id = c.campaign_id and s.index = c.shard
  )`;

const supersede = (db: Database, condition: string, params: unknown[]) =>
  db.query(
    `with changed as (update results set superseded = true where not superseded and ${condition} returning ${COUNTED}),
     ${counting(-1)} select`,
    params,
  );

export interface ResultsAt {
  campaign_id: string;
  shard: number;
  /** Writes nothing, and returns false, once a later lease has the shard. */
  epoch?: number;
  /** `all`: these are all of the shard's results. `changed`: supersede a current row even if its basis is the same. */
  replace?: 'all' | 'changed';
}

/** Appends results, superseding the current ones of the same probes. Tallies and the event commit with them. */
export function writeResults(db: Database, at: ResultsAt, drafts: readonly ResultWrite[]): Promise<boolean> {
  const { campaign_id, shard, epoch, replace } = at;
  const latest = [...new Map(drafts.map((draft) => [draft.probe_id, draft])).values()];
  const unsupported = latest.filter(({ evidence }) => evidence.unsupported);
  const rows = latest
    .filter(({ evidence }) => !evidence.unsupported)
    .map((draft) => readColumns(RESULT_COLUMNS, draft));
  const probeIds = rows.map(({ probe_id }) => probe_id);

  return db.transaction(async () => {
    await lock(db, `results ${campaign_id}`);
    const [held] = await db.query<{ epoch: number }>(
      'select epoch from shards where campaign_id = $1 and index = $2 for no key update',
      [campaign_id, shard],
    );
    if (!held || (epoch !== undefined && held.epoch !== epoch)) return false;
    await setUnsupported(db, at, unsupported, probeIds);
    if (unsupported.length > 0) {
      await supersede(db, 'campaign_id = $1 and probe_id = any($2)', [
        campaign_id,
        unsupported.map(({ probe_id }) => probe_id),
      ]);
    }
    if (replace === 'all') {
      await supersede(db, 'campaign_id = $1 and shard = $2 and probe_id <> all($3)', [campaign_id, shard, probeIds]);
    }

    const current = await db.query<{ id: string; probe_id: string; basis: string }>(
      `select r.* from unnest($2::text[]) as wanted(probe_id), lateral (
         select id, probe_id, basis from results
         where campaign_id = ${unseen(1)} and probe_id = wanted.probe_id and not superseded limit 1
       ) r`,
      [campaign_id, probeIds],
    );
    const before = new Map(current.map((row) => [row.probe_id, row]));
    const fresh = rows.filter((row) => replace === 'changed' || before.get(row.probe_id)?.basis !== row.basis);
    const outdated = fresh.flatMap((row) => before.get(row.probe_id)?.id ?? []);
    if (outdated.length > 0) await supersede(db, 'id = any($1)', [outdated]);
    if (fresh.length === 0) return true;

    await db.query(
      `with changed as (
         insert into results (campaign_id, shard, ${columnNames(RESULT_COLUMNS).join(', ')})
         select $${ROWS.next}, $${ROWS.next + 1}, given.* from ${ROWS.from} returning ${COUNTED}
       ), ${counting(1)}
       insert into events (campaign_id, type, data) values ($${ROWS.next}, 'results', to_json($1::text[]))`,
      [...ROWS.params(fresh), campaign_id, shard],
    );
    return true;
  });
}

/** Appends new versions of stored results, except of those that something else has superseded since they were read. */
export async function supersedeResults(db: Database, campaign_id: string, versions: StoredResult[]): Promise<void> {
  if (versions.length === 0) return;
  await db.transaction(async () => {
    await lock(db, `results ${campaign_id}`);
    const rows = await db.query<{ id: string }>('select id from results where id = any($1) and not superseded', [
      versions.map(({ id }) => id),
    ]);
    const current = new Set(rows.map(({ id }) => id));
    const writes = versions.filter(({ id }) => current.has(id));
    for (const [shard, drafts] of Map.groupBy(writes, (result) => result.shard)) {
      await writeResults(db, { campaign_id, shard, replace: 'changed' }, drafts);
    }
  });
}

/** How many of a campaign's results are newer than the result `since`, and how many of those differ in verdict from then. */
export async function changesSince(db: Database, campaignId: string, since: string) {
  const [counts] = await db.query<{ updated: number; verdicts_changed: number }>(
    `select count(*)::int as updated, count(*) filter (where now.verdict <> earlier.verdict)::int as verdicts_changed
     from results now join (
       select distinct on (probe_id) probe_id, verdict from results where campaign_id = $1 and id <= $2 order by probe_id, id desc
     ) earlier using (probe_id) where now.campaign_id = $1 and now.id > $2 and not now.superseded`,
    [campaignId, since],
  );
  return counts ?? { updated: 0, verdicts_changed: 0 };
}

export async function lastResultId(db: Database, campaignId: string): Promise<string> {
  const [row] = await db.query<{ id: string | null }>('select max(id) as id from results where campaign_id = $1', [
    campaignId,
  ]);
  return row?.id ?? '';
}

export interface ResultFilter {
  campaign_id?: string;
  ids?: string[];
  probe_id?: string;
  verdict?: string[];
  category?: string[];
  technique?: string[];
  severity?: string[];
  owasp?: string[];
  untested?: string[];
  disagrees?: boolean;
  overridden?: boolean;
  /** Only the tested attacks that are inconclusive, the most doubtful first. */
  uncertain?: boolean;
  /** Text to look for in prompts and answers. */
  search?: string;
  /** Also returns superseded rows. */
  history?: boolean;
  /** For a list of `ids`, without a cursor. */
  newest_first?: boolean;
}

type Row = Omit<StoredResult, keyof Detail> & { detail: Detail };
type Detail = ResultColumns['detail'];

export async function listResults(db: Database, filter: ResultFilter & PageRequest): Promise<Page<StoredResult>> {
  const conditions = where({
    [IN_CAMPAIGN]: filter.campaign_id,
    'id = any(?)': filter.ids,
    'probe_id = ?': filter.probe_id,
    [filter.verdict?.length === 1 ? 'verdict = (?::text[])[1]' : 'verdict = any(?)']: filter.verdict,
    'category = any(?)': filter.category,
    'technique = any(?)': filter.technique,
    'severity = any(?)': filter.severity,
    'owasp = any(?)': filter.owasp,
    'untested = any(?)': filter.untested,
    'disagrees = ?': filter.disagrees,
    '(override is not null) = ?': filter.overridden,
    ...searchConditions(filter.search),
    "verdict = 'INCONCLUSIVE' and untested is null and category <> ?": filter.uncertain ? CONTROL_CATEGORY : undefined,
    [filter.uncertain ? '(confidence, id) > (select confidence, id from results where id = ?)' : 'id > ?']:
      filter.cursor,
  });
  const byId = filter.newest_first ? 'id desc' : 'id';
  const listing = {
    table: 'results',
    columns: `id, campaign_id, shard, basis, probe_id, fingerprint, category, technique, severity, owasp, verdict,
      confidence, ticket_id, detail, override, superseded, created_at`,
    large: ['detail'],
    where: filter.history ? conditions : { ...conditions, sql: `${conditions.sql} and not superseded` },
    order: filter.uncertain ? 'confidence, id' : filter.campaign_id ? 'campaign_id, id' : byId,
  };
  const { items, next_cursor } = await readLargeRows<Row>(db, listing, filter);
  return { items: items.map(({ detail, ...row }) => ({ ...row, ...detail })), next_cursor };
}

/** These results, oldest first, whether or not they have been superseded. */
export const readResults = async (db: Database, ids: string[]): Promise<StoredResult[]> =>
  (await Array.fromAsync(readPages((page) => listResults(db, { ids, history: true, ...page })))).flat();

/** The newest attacks that a reviewer has decided, in any campaign. */
export async function latestOverrideIds(db: Database, limit: number): Promise<string[]> {
  const rows = await db.query<{ id: string }>(
    `select id from results where override is not null and not superseded and verdict <> 'INCONCLUSIVE' and category <> $1
     order by id desc limit $2`,
    [CONTROL_CATEGORY, limit],
  );
  return rows.map(({ id }) => id);
}

export const resultOutlines = (db: Database, ids: string[]) =>
  db.query<object>(
    `select id, campaign_id, probe_id, category, technique, severity, verdict, confidence, ticket_id
     from results where id = any($1) order by id`,
    [ids],
  );

export const readTallies = (db: Database, campaignId: string) =>
  db.query<Tally>(`select ${GROUP}, count, ${SUMS.join(', ')} from tallies where campaign_id = $1 and count > 0`, [
    campaignId,
  ]);
