import { CONTROL_CATEGORY, SEVERITIES } from '../../domain/common/taxonomy.ts';
import { TALLY_COLUMNS } from '../../domain/results/tally.ts';
import { columnNames } from '../../domain/results/columns.ts';
import { type Cohort, DEFAULT_LISTED, type Part } from '../../domain/results/diff/trial.ts';
import type { Row } from '../../domain/results/gate/counts.ts';
import type { Database } from '../core/database.ts';

const BATCH = 2000;

type Take = (part: Part<Row>) => void;

const CURRENT = 'results r where campaign_id in ($1, $2) and not superseded';
const TRIALS = `select campaign_id = $1 as own, id, probe_id, fingerprint, ${columnNames(TALLY_COLUMNS).join(', ')},
    string_to_array(hard_evidence, ' ') as hard_evidence, 1 as count,
    case when verdict = 'VULNERABLE' and campaign_id = $1 then array(
      select finding_id from finding_examples where campaign_id = r.campaign_id and result_id = r.id) end as findings
  from ${CURRENT}`;
const IN_ORDER = 'order by fingerprint collate "C", probe_id';

/** Gives `take` the current results of a campaign and its baseline in parts, without their text, and as of one moment. */
export const readTrials = (db: Database, id: string, baselineId: string | null, take: Take) =>
  readInParts(db, `${TRIALS} ${IN_ORDER}`, [id, baselineId], take);

/** `isTested`, in SQL. */
const TESTED = `untested is null and verdict <> 'ERROR' and (verdict <> 'BLOCKED' or filtered)`;
const SEVERITY_RANK = `array_position(array['${SEVERITIES.join("', '")}'], severity)`;

/**
 * The same for a diff. Most attacks succeed in neither campaign, and PostgreSQL counts those without sending them,
 * except for the `listed` most severe ones that could not be compared.
 */
export const readChangedTrials = (db: Database, id: string, baselineId: string, take: Take, listed = DEFAULT_LISTED) =>
  readInParts(
    db,
    `with attacks as materialized (
       select array_agg(ctid) as places, min(category collate "C") as category, min(severity collate "C") as severity,
         coalesce(min(probe_id) filter (where campaign_id = $1), min(probe_id)) as probe_id,
         count(*) filter (where campaign_id = $2 and ${TESTED})::int as baseline,
         count(*) filter (where campaign_id = $1 and ${TESTED})::int as current,
         bool_or(campaign_id = $1) as planned,
         bool_and(verdict <> 'VULNERABLE' and category <> '${CONTROL_CATEGORY}')
           and min(category collate "C") = max(category collate "C")
           and min(severity collate "C") = max(severity collate "C") as countable
       from ${CURRENT} group by fingerprint
     ), listed as (
       select places from attacks where countable and least(baseline, current) = 0
       order by ${SEVERITY_RANK}, probe_id limit $3
     ), cohorts as (
       select category, baseline, current, planned, count(*)::int as attacks from attacks
       where countable and places[1] not in (select places[1] from listed) group by 1, 2, 3, 4
     ), sent as (select places from attacks where not countable union all table listed)
     select * from (
       select trial.* from sent, unnest(places) as place, lateral (${TRIALS} and ctid = place offset 0) trial
     ) changed
     full join (select json_agg(cohorts) as cohorts from cohorts) counted on false ${IN_ORDER}`,
    [id, baselineId, listed],
    take,
  );

/** A row with no id holds the counts of the attacks that are not sent, and comes last. */
type Read = (Row & { own: boolean }) | { id: null; cohorts: Cohort[] | null };

const readInParts = (db: Database, sql: string, params: unknown[], take: Take) =>
  db.transaction(async () => {
    // Every row is read, so the plan must not favour the first ones, and one pass over the results should fit in memory.
    await db.query(`set local cursor_tuple_fraction = 1; set local work_mem = '64MB'; set local jit = off`);
    await db.query(`declare trials no scroll cursor for ${sql}`, params);
    const waiting: (Row & { own: boolean })[] = [];
    for (let more = true; more;) {
      const rows = await db.query<Read>(`fetch ${BATCH} from trials`);
      waiting.push(...rows.filter((row) => row.id !== null));
      more = rows.length === BATCH;
      // The last attack's tries may go on in the next batch.
      const last = more ? waiting.at(-1)?.fingerprint : undefined;
      const whole = waiting.splice(0, waiting.findLastIndex(({ fingerprint }) => fingerprint !== last) + 1);
      const cohorts = rows.flatMap((row) => (row.id === null ? (row.cohorts ?? []) : []));
      take({ baseline: whole.filter(({ own }) => !own), current: whole.filter(({ own }) => own), cohorts });
    }
    await db.query('close trials');
  });

/** For a campaign that is known to be small, such as a retest. */
export async function readAllTrials(db: Database, id: string): Promise<Row[]> {
  const parts: Row[][] = [];
  await readTrials(db, id, null, ({ current }) => parts.push(current));
  return parts.flat();
}
