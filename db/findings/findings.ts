import type { Page, PageRequest } from '../../domain/common/page.ts';
import { SEVERITIES } from '../../domain/common/taxonomy.ts';
import { type Finding, FINDING_STATES } from '../../domain/findings/finding.ts';
import { latestMarks, type TrackedFinding } from '../../domain/findings/grouping.ts';
import { type Database, lock } from '../core/database.ts';
import { toPage, where } from '../core/rows.ts';
import type { Store } from '../core/store.ts';
import { FindingEntity } from '../entities/findings.ts';

/** Whom a campaign's findings belong to: its target, or the campaign itself when it has none. */
export type Scope = { agent_id: string; campaign_id?: null } | { agent_id?: null; campaign_id: string };

export const findingScope = ({ id, agent_id }: { id: string; agent_id?: string | null }): Scope =>
  agent_id ? { agent_id } : { campaign_id: id };

const scopeId = (scope: Scope): string => scope.agent_id ?? scope.campaign_id;

/** Holds a target's findings until the transaction ends, so that two workers cannot both open the same one. */
export const lockFindings = (db: Database, scope: Scope) => lock(db, `findings ${scopeId(scope)}`);

const HAS_EXPIRED = `state = 'accepted' and expires < to_char(now() at time zone 'UTC', 'YYYY-MM-DD')`;
/** An acceptance ends at midnight, and not when the job that announces it next runs. */
export const STATE = `(case when ${HAS_EXPIRED} then 'open' else state end)`;

export const severityRank = (column: string) => `array_position('{${SEVERITIES.join()}}'::text[], ${column})`;
const ORDER = `array_position('{${FINDING_STATES.join()}}'::text[], ${STATE}), ${severityRank('severity')}, id`;

export interface FindingFilter {
  ids?: string[];
  agent_id?: string;
  /** Only those with an example in this campaign. */
  campaign_id?: string;
  /** Only those that this result is an example of. */
  result_id?: string;
  state?: string[];
  severity?: string[];
  owner?: string;
}

/** Open ones first, and then the most severe. Unless the filter names them, only those of current targets. */
export async function listFindings(db: Database, filter: FindingFilter & PageRequest): Promise<Page<Finding>> {
  const { ids, agent_id, campaign_id, result_id } = filter;
  const hasExample = 'exists (select from finding_examples where finding_id = f.id and';
  const { sql, params } = where({
    'id = any(?)': ids,
    'coalesce(agent_id, campaign_id) = ?': agent_id,
    [`${hasExample} campaign_id = ?)`]: campaign_id,
    [`${hasExample} result_id = ?)`]: result_id,
    [`${STATE} = any(?)`]: filter.state,
    'severity = any(?)': filter.severity,
    'lower(owner) = lower(?)': filter.owner,
    '(agent_id in (select id from agents where not archived and not internal) or ?)': Boolean(
      ids ?? agent_id ?? campaign_id ?? result_id,
    ),
    [`(${ORDER}) > (select ${ORDER} from findings where id = ?)`]: filter.cursor,
  });
  const rows = await db.query<Finding>(
    `select id, agent_id, (select name from agents where id = f.agent_id and not internal) as agent_name, key, title,
       severity, ${STATE} as state, owner, reason, expires, triaged_by, why, fix, category, controls, examples,
       first_seen, last_seen, fixed_at, reopened_at
     from findings f where ${sql} order by ${ORDER} limit ${filter.limit + 1}`,
    params,
  );
  return toPage(rows, filter);
}

/** A target's findings with their secrets in the clear. */
export async function readTrackedFindings({ db, keys }: Store, scope: Scope): Promise<TrackedFinding[]> {
  const rows = await db.query<TrackedFinding & { sealed: string | null }>(
    `select id, key, sealed, title, why, fix, category, controls, severity, state, reason, expires, triaged_by, withdrawn,
       marks, first_seen, last_seen, fixed_at, reopened_at
     from findings where coalesce(agent_id, campaign_id) = $1 order by id`,
    [scopeId(scope)],
  );
  return rows.map(({ sealed, ...row }) => ({ ...row, ...(sealed && { secret: keys.open<string>(sealed) }) }));
}

export async function saveFinding({ db, keys }: Store, scope: Scope, { secret, ...finding }: TrackedFinding) {
  const sealed = secret === undefined ? null : keys.seal(secret);
  await db.em.upsert(FindingEntity, { ...finding, ...scope, sealed, marks: latestMarks(finding.marks) });
}

export async function updateFinding(
  db: Database,
  id: string,
  change: Partial<TrackedFinding & Pick<Finding, 'owner'>>,
) {
  await db.em.nativeUpdate(FindingEntity, { id }, change);
}

export async function findScope(db: Database, id: string): Promise<Scope | undefined> {
  return (await db.query<Scope>('select agent_id, campaign_id from findings where id = $1', [id]))[0];
}

export const listExpiredAcceptances = (db: Database) =>
  db.query<{ id: string } & Scope>(`select id, agent_id, campaign_id from findings where ${HAS_EXPIRED}`);

/** False when it has been triaged again meanwhile, or another process has opened it. */
export async function openExpiredAcceptance(db: Database, id: string): Promise<boolean> {
  const sql = `update findings set state = 'open', reopened_at = now() where id = $1 and ${HAS_EXPIRED} returning 1`;
  return (await db.query(sql, [id])).length > 0;
}

export const listUngroupedCampaigns = (db: Database) =>
  db.query<{ campaign_id: string }>('select campaign_id from ungrouped_campaigns order by 1');

export const unlistUngroupedCampaign = (db: Database, id: string) =>
  db.query('delete from ungrouped_campaigns where campaign_id = $1', [id]);
