import type { Store } from './core/store.ts';

export async function readTargetSession<Session>({ db, keys }: Store, id: string): Promise<Session | null> {
  const [row] = await db.query<{ sealed: string }>('select sealed from target_sessions where id = $1', [id]);
  return row ? keys.open<Session>(row.sealed) : null;
}

/** The ticket that a session is written for, and the epoch of the lease that sends it. */
export interface SessionWriter {
  ticket_id: string;
  epoch: number | null;
}

/**
 * Writes nothing, and returns false, once a later lease has the ticket, so that a worker that wakes late cannot replace its
 * successor's session.
 */
export async function writeTargetSession({ db, keys }: Store, id: string, by: SessionWriter, session: object) {
  const rows = await db.query(
    `with held as (select campaign_id from tickets where id = $2 and epoch is not distinct from $3 for share)
     insert into target_sessions select $1, campaign_id, $4 from held
     on conflict (id) do update set sealed = $4, updated_at = now() returning 1`,
    [id, by.ticket_id, by.epoch, keys.seal(session)],
  );
  return rows.length > 0;
}
