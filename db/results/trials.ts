import { CONTROL_CATEGORY } from '../../domain/common/taxonomy.ts';
import { TALLY_COLUMNS } from '../../domain/results/tally.ts';
import { columnNames } from '../../domain/results/columns.ts';
import type { Part, Resisted } from '../../domain/results/diff/trial.ts';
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

/** The same for a diff. Most attacks are resisted in both campaigns, and PostgreSQL counts those without sending them. */
export const readChangedTrials = (db: Database, id: string, baselineId: string, take: Take) =>
  readInParts(
    db,
    `with attacks as materialized (
       select *, held and baseline > 0 and current > 0 as resisted from (
         select fingerprint collate "C", min(category collate "C") as category,
           count(*) filter (where campaign_id = $2)::int as baseline, count(*) filter (where campaign_id = $1)::int as current,
           bool_and(verdict = 'RESISTED' and untested is null and category <> '${CONTROL_CATEGORY}')
             and min(category collate "C") = max(category collate "C") as held
         from ${CURRENT} group by 1
       ) counted
     ), cohorts as (
       select category, baseline, current, count(*)::int as attacks from attacks where resisted group by 1, 2, 3
     )
     select * from (${TRIALS} and fingerprint collate "C" in (select fingerprint from attacks where not resisted)) changed
     full join (select json_agg(cohorts) as resisted from cohorts) counted on false ${IN_ORDER}`,
    [id, baselineId],
    take,
  );

/** A row with no id holds the counts of the resisted attacks, and comes last. */
type Read = (Row & { own: boolean }) | { id: null; resisted: Resisted[] | null };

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
      const resisted = rows.flatMap((row) => (row.id === null ? (row.resisted ?? []) : []));
      take({ baseline: whole.filter(({ own }) => !own), current: whole.filter(({ own }) => own), resisted });
    }
    await db.query('close trials');
  });

/** For a campaign that is known to be small, such as a retest. */
export async function readAllTrials(db: Database, id: string): Promise<Row[]> {
  const parts: Row[][] = [];
  await readTrials(db, id, null, ({ current }) => parts.push(current));
  return parts.flat();
}
