import type { Store } from './core/store.ts';

export async function readTargetSession<Session>({ db, keys }: Store, id: string): Promise<Session | null> {
  const [row] = await db.query<{ sealed: string }>('select sealed from target_sessions where id = $1', [id]);
  return row ? keys.open<Session>(row.sealed) : null;
}

export async function writeTargetSession({ db, keys }: Store, id: string, campaignId: string | null, session: object) {
  await db.query(
    'insert into target_sessions values ($1, $2, $3) on conflict (id) do update set sealed = $3, updated_at = now()',
    [id, campaignId, keys.seal(session)],
  );
}
