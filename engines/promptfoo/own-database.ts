import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

/*
 * Red-team runs share one promptfoo database, because promptfoo counts them there against its monthly allowance. It also
 * stores their prompts and answers. Each run's `description` is its campaign's id, until its text has been erased.
 */

const ERASED = 'Erased by Probeyard';
const BUSY_WAIT_MS = 5000;

/** Each takes the id of a run. What promptfoo's count reads is kept: the run's date, its kind and its requests. */
const ERASE_RUN = [
  `update eval_results set test_case = '{}', prompt = '{}', provider = '{}', error = null, grading_result = null,
     named_scores = null, metadata = null,
     response = json_object('tokenUsage', json_object('numRequests', json_extract(response, '$.tokenUsage.numRequests')))
   where eval_id = ?`,
  'delete from spans where trace_id in (select trace_id from traces where evaluation_id = ?)',
  'delete from traces where evaluation_id = ?',
  'delete from evals_to_datasets where eval_id = ?',
  'delete from evals_to_prompts where eval_id = ?',
  `update evals set is_redteam = is_redteam or json_type(config, '$.redteam') is not null, description = '${ERASED}',
     config = '{}', results = '{}', prompts = null, vars = null, runtime_options = null
   where id = ?`,
];

const ERASE_UNUSED = `
  delete from datasets where id not in (select dataset_id from evals_to_datasets);
  delete from prompts where id not in (select prompt_id from evals_to_prompts)`;

export async function eraseCopies(dataDir: string, isRunning: (campaignId: string) => Promise<boolean>): Promise<void> {
  const file = join(dataDir, 'promptfoo', 'promptfoo.db');
  if (!existsSync(file)) return;
  using db = new DatabaseSync(file, { timeout: BUSY_WAIT_MS });
  // promptfoo creates the file a moment before its tables.
  if (!db.prepare(`select 1 from sqlite_master where name = 'evals'`).get()) return;

  const ended: string[] = [];
  for (const run of db.prepare('select id, description from evals where description is not ?').all(ERASED)) {
    if (!(await isRunning(String(run.description)))) ended.push(String(run.id));
  }
  if (ended.length === 0) return;
  db.exec('pragma secure_delete = on; begin immediate');
  for (const id of ended) for (const statement of ERASE_RUN) db.prepare(statement).run(id);
  // The file's free pages and its log still hold earlier versions of the rows.
  db.exec(`${ERASE_UNUSED}; commit; vacuum; pragma wal_checkpoint(truncate)`);
}
