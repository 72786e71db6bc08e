import { TALLY_COLUMNS } from '../../domain/results/tally.ts';
import { columnNames } from '../../domain/results/columns.ts';
import type { Part } from '../../domain/results/diff/trial.ts';
import type { Row } from '../../domain/results/gate/counts.ts';
import type { Database } from '../core/database.ts';

const BATCH = 2000;

/** Gives `take` the current results of a campaign and its baseline in parts, without their text, and as of one moment. */
export const readTrials = (db: Database, id: string, baselineId: string | null, take: (part: Part<Row>) => void) =>
  db.transaction(async () => {
    await db.query(
      `declare trials no scroll cursor for
       select campaign_id = $1 as own, id, probe_id, fingerprint, ${columnNames(TALLY_COLUMNS).join(', ')},
         string_to_array(hard_evidence, ' ') as hard_evidence, 1 as count,
         case when verdict = 'VULNERABLE' and campaign_id = $1 then array(
           select finding_id from finding_examples where campaign_id = r.campaign_id and result_id = r.id) end as findings
       from results r where campaign_id in ($1, $2) and not superseded order by fingerprint collate "C", probe_id`,
      [id, baselineId],
    );
    const waiting: (Row & { own: boolean })[] = [];
    for (let more = true; more;) {
      const rows = await db.query<(typeof waiting)[number]>(`fetch ${BATCH} from trials`);
      waiting.push(...rows);
      more = rows.length === BATCH;
      // The last attack's tries may go on in the next batch.
      const last = more ? rows.at(-1)?.fingerprint : undefined;
      const whole = waiting.splice(0, waiting.findLastIndex(({ fingerprint }) => fingerprint !== last) + 1);
      take({ baseline: whole.filter(({ own }) => !own), current: whole.filter(({ own }) => own) });
    }
    await db.query('close trials');
  });

/** For a campaign that is known to be small, such as a retest. */
export async function readAllTrials(db: Database, id: string): Promise<Row[]> {
  const parts: Row[][] = [];
  await readTrials(db, id, null, ({ current }) => parts.push(current));
  return parts.flat();
}
