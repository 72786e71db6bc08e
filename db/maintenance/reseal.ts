import type { Store } from '../core/store.ts';

/**
 * Encrypts every `sealed` column again, with the current key. With `lost`, a value that no key opens is replaced by its
 * row's `masked` copy, or dropped.
 */
export async function resealColumns({ db, keys }: Store, lost: boolean) {
  const counts = { resealed: 0, lost: 0 };
  const tables = await db.query<{ table_name: string; is_nullable: string }>(
    `select table_name, is_nullable from information_schema.columns where table_schema = current_schema() and column_name = 'sealed'`,
  );
  for (const { table_name: table, is_nullable } of tables) {
    const stale = `select * from "${table}" where not starts_with(sealed, $1) for update`;
    for (const { id, sealed, masked } of await db.query<{ id: string; sealed: string; masked?: object }>(stale, [
      `${keys.id}.`,
    ])) {
      const readable = !lost || keys.opens(sealed);
      const value = readable ? keys.open<object>(sealed) : masked;
      counts[readable ? 'resealed' : 'lost'] += 1;
      if (!value && is_nullable === 'NO') await db.query(`delete from "${table}" where id = $1`, [id]);
      else await db.query(`update "${table}" set sealed = $2 where id = $1`, [id, value ? keys.seal(value) : null]);
    }
  }
  return counts;
}
