import type { Database } from '../core/database.ts';

const TAP_AWAY =
  'The tap was out of reach during this request, so the application may have had no answer from its model.';

/** Asks any process that serves the tap whether it could be reached throughout this turn. */
export async function requestConfirmation(db: Database, token: string, epoch: number): Promise<void> {
  await db.query('update tap_conversations set unconfirmed = true where token = $1 and epoch = $2', [token, epoch]);
}

export async function readConfirmation(db: Database, token: string) {
  const sql = 'select unconfirmed, interruption from tap_conversations where token = $1';
  const [row] = await db.query<{ unconfirmed: boolean; interruption: string | null }>(sql, [token]);
  return row ?? { unconfirmed: false, interruption: null };
}

/**
 * Answers every such question, for a tap that has served without a break for `uptimeMs`. A turn that began before then is
 * interrupted, and the model calls that it left open are closed. Returns how many turns were waiting.
 */
export async function confirmTurns(db: Database, uptimeMs: number): Promise<number> {
  const rows = await db.prepared(
    'tap-confirm',
    `with confirmed as (
       update tap_conversations set unconfirmed = false,
         interruption = case when opened_at < now() - make_interval(secs => $1) then $2 else interruption end
       where unconfirmed returning ticket_id, interruption
     ), abandoned as (
       update tickets set status = 'FAILED', failure_kind = 'transient', finished_at = now(),
         failure = json_build_object('kind', 'transient', 'message', $2::text)
       where parent_id = any(array(select ticket_id from confirmed where interruption = $2)) and status = 'APPROVED'
     ) select from confirmed`,
    [uptimeMs / 1000, TAP_AWAY],
  );
  return rows.length;
}
