import { ClearCanariesEntity } from '../entities/results.ts';
import type { Expectation } from '../../domain/grading/verdict.ts';
import type { Database } from '../core/database.ts';

/* For the campaigns whose results were stored with their registered canaries in clear, before migration 0006. */

const BATCH = 100;

type Detail = { expectation: Expectation };

export const listClearCanaries = (db: Database) =>
  db.query<{ id: string; sealed: string; status: string }>(
    'select id, sealed, status from clear_canaries join campaigns on id = campaign_id where sealed is not null',
  );

export const unlistClearCanaries = (db: Database, campaign_id: string) =>
  db.em.nativeDelete(ClearCanariesEntity, { campaign_id });

/** The one change that is ever made to stored results. `rewrite` returns its argument to leave a row alone. */
export async function rewriteDetails(db: Database, campaignId: string, rewrite: (detail: Detail) => Detail) {
  for (let cursor: string | undefined = ''; cursor !== undefined;) {
    const rows: { id: string; detail: Detail }[] = await db.query(
      `select id, detail from results where campaign_id = $1 and id > $2 order by id limit ${BATCH}`,
      [campaignId, cursor],
    );
    cursor = rows.at(-1)?.id;
    const changed = rows.flatMap(({ id, detail }) => {
      const rewritten = rewrite(detail);
      return rewritten === detail ? [] : { id, text: JSON.stringify(rewritten) };
    });
    if (changed.length === 0) continue;
    await db.transaction(async () => {
      await db.query('alter table results disable trigger append_only');
      await db.query(
        `update results r set detail = given.text::json from unnest($1::text[], $2::text[]) as given(id, text)
         where r.id = any($1) and r.id = given.id`,
        [changed.map(({ id }) => id), changed.map(({ text }) => text)],
      );
      await db.query('alter table results enable trigger append_only');
    });
  }
}
