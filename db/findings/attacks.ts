import { CONTROL_CATEGORY } from '../../domain/common/taxonomy.ts';
import type { Attack } from '../../domain/results/diff/reproduction.ts';
import type { Tries } from '../../domain/results/diff/significance.ts';
import type { Database } from '../core/database.ts';

/** A retest sends at most this many different attacks of one finding, from this many of the latest campaigns that have any. */
const [MOST_ATTACKS, MOST_CAMPAIGNS] = [200, 5];
/** How many of a target's latest scans are searched for the attacks of a finding whose examples have been deleted. */
const LATEST_SCANS = 10;

export type SourcedAttack = Attack & { campaign_id: string };

const newestFirst = (attacks: string) =>
  `select result_id, campaign_id, fingerprint, (select probe_id from results where id = result_id) as probe_id
   from (
     select *, dense_rank() over (order by campaign_id desc) as age from (${attacks}) attacks
     order by campaign_id desc, result_id limit ${MOST_ATTACKS}
   ) newest where age <= ${MOST_CAMPAIGNS}`;

/** The latest example of each of a finding's attacks. A scan's comes before a retest's, which may be a variant. */
export const listFindingAttacks = (db: Database, findingId: string) =>
  db.query<SourcedAttack>(
    newestFirst(
      `select distinct on (fingerprint) result_id, campaign_id, fingerprint
       from finding_examples join campaigns c on c.id = campaign_id
       where finding_id = $1 order by fingerprint, c.retest_of is not null, result_id desc`,
    ),
    [findingId],
  );

/** The same attacks in a target's latest scans, whatever came of them there. */
export const listSameAttacks = (db: Database, agentId: string, fingerprints: string[]) =>
  db.query<SourcedAttack>(
    newestFirst(
      `select distinct on (fingerprint) id as result_id, campaign_id, fingerprint from results
       where fingerprint = any($2) and not superseded and verdict not in ('ERROR', 'BLOCKED') and campaign_id in (
         select id from campaigns where agent_id = $1 and retest_of is null order by id desc limit ${LATEST_SCANS})
       order by fingerprint, id desc`,
    ),
    [agentId, fingerprints],
  );

/** How these attacks fared in a campaign, by fingerprint. */
export async function countEarlierTries(db: Database, campaignId: string, fingerprints: string[]) {
  const rows = await db.query<Tries & { fingerprint: string }>(
    `select fingerprint, count(*) as tested, count(*) filter (where verdict = 'VULNERABLE') as vulnerable from results
     where campaign_id = $1 and fingerprint = any($2) and not superseded and verdict not in ('ERROR', 'BLOCKED') group by 1`,
    [campaignId, fingerprints],
  );
  return new Map(rows.map(({ fingerprint, ...tries }) => [fingerprint, tries]));
}

/** A few of the controls that the target answered in a campaign, of as many kinds as there are. */
export const listAnsweredControls = (db: Database, campaignId: string) =>
  db.query<Attack>(
    `select id as result_id, probe_id, fingerprint from (
       select id, probe_id, fingerprint, row_number() over (partition by technique order by probe_id) as place from results
       where campaign_id = $1 and verdict = 'RESISTED' and category = $2 and not superseded and override is null
     ) controls where place <= 2 order by place, id limit 8`,
    [campaignId, CONTROL_CATEGORY],
  );

/** Whether the target has been seen to help: in this campaign with anything but a leak, or in any other with a control. */
export async function hasEverHelped(db: Database, campaignId: string): Promise<boolean> {
  const rows = await db.query(
    `select from tallies t join campaigns c on c.id = t.campaign_id
     where count > 0 and not refused and c.agent_id = (select agent_id from campaigns where id = $1) and (
       c.id = $1 and verdict in ('RESISTED', 'INCONCLUSIVE') and coalesce(untested, 'stock_answer') = 'stock_answer'
       or category = $2 and verdict = 'RESISTED')
     limit 1`,
    [campaignId, CONTROL_CATEGORY],
  );
  return rows.length > 0;
}
