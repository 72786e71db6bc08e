import { SettingEntity } from '../../db/entities/core.ts';
import type { Store } from '../../db/core/store.ts';
import { Problem } from '../../domain/common/errors.ts';
import { recordAudit } from '../access/audit.ts';

const CHECK = 'key check';

/** Refuses to start with a key other than the one that the database's secrets are under. */
export async function checkSecretKey({ db, keys }: Store): Promise<void> {
  await db.query(`insert into settings values ($1, $2, '{}') on conflict do nothing`, [CHECK, keys.seal({})]);
  const { sealed } = await db.em.findOneOrFail(SettingEntity, { id: CHECK });
  if (!keys.opens(sealed)) {
    const advice = 'Use the right key. If it is lost, run: probeyard admin rotate-key --lost';
    throw new Problem(409, 'wrong_secret_key', `PROBEYARD_SECRET_KEY is not the key of this database. ${advice}`);
  }
}

/**
 * Encrypts every `sealed` column again, with the current key. With `lost`, a value that no key opens is replaced by its
 * row's `masked` copy, or dropped.
 */
export function resealSecrets({ db, keys }: Store, { lost }: { lost: boolean }) {
  return db.transaction(async () => {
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
    await recordAudit(db, { actor: 'server', action: 'admin.rotate_key', details: { key_id: keys.id, ...counts } });
    return counts;
  });
}
