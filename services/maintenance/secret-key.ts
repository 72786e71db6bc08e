import { resealColumns } from '../../db/maintenance/reseal.ts';
import { findSetting, saveSetting } from '../../db/settings.ts';
import type { Store } from '../../db/core/store.ts';
import { Problem } from '../../domain/common/errors.ts';
import { recordAudit } from '../../db/access/audit.ts';

const CHECK = 'key check';

/** Refuses to start with a key other than the one that the database's secrets are under. */
export async function checkSecretKey({ db, keys }: Store): Promise<void> {
  await saveSetting(db, { id: CHECK, sealed: keys.seal({}), masked: {} }, 'ignore');
  if (!keys.opens((await findSetting(db, CHECK))!.sealed)) {
    const advice = 'Use the right key. If it is lost, run: probeyard admin rotate-key --lost';
    throw new Problem(409, 'wrong_secret_key', `PROBEYARD_SECRET_KEY is not the key of this database. ${advice}`);
  }
}

/** Puts every stored secret under the current key, or none. */
export function resealSecrets({ db, keys }: Store, { lost }: { lost: boolean }) {
  return db.transaction(async () => {
    const counts = await resealColumns({ db, keys }, lost);
    await recordAudit(db, { actor: 'server', action: 'admin.rotate_key', details: { key_id: keys.id, ...counts } });
    return counts;
  });
}
