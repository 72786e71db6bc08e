import { endSessions } from '../../db/access/api-tokens.ts';
import { recordAudit } from '../../db/access/audit.ts';
import { findSsoUser, findUsers, insertUser, updateUser } from '../../db/access/users.ts';
import { type Database, lock } from '../../db/core/database.ts';
import { newId } from '../../db/core/ids.ts';
import type { UserRow } from '../../db/entities/access.ts';
import { chooseUserName, type Claims, roleFromGroups, type Sso, type SsoRefusal } from '../../domain/access/sso.ts';
import type { Role } from '../../domain/common/principal.ts';
import { openSession, recordFailedSignIn } from './api-tokens.ts';

/**
 * Signs in the person whom the provider vouched for, with the role that their groups have now. They are known by issuer
 * and subject alone, so no name or address that the provider sends can lead to another user's account.
 */
export function signOn(db: Database, sso: Sso, claims: Claims): Promise<{ session: string } | { refusal: SsoRefusal }> {
  return db.transaction(async () => {
    await lock(db, 'users');
    const known = await findSsoUser(db, claims.iss, claims.sub);
    const role = roleFromGroups(sso, claims);
    const refuse = async (refusal: SsoRefusal) => {
      const who = known ? { subject: known.id } : { subject_name: chooseUserName(claims, []) };
      await recordFailedSignIn(db, { ...who, details: { method: 'sso', reason: refusal } });
      return { refusal };
    };

    if (known?.disabled && !known.sso_lapsed) return refuse('disabled');
    if (!role) {
      if (known) await applyRole(db, known, undefined);
      return refuse('no_role');
    }
    const user = known ? await applyRole(db, known, role) : await addUser(db, claims, role);
    return { session: await openSession(db, user, { method: 'sso' }) };
  });
}

/** Without a role the user is disabled, which also stops their tokens and schedules, until they have one again. */
async function applyRole(db: Database, before: UserRow, role: Role | undefined): Promise<UserRow> {
  const user = { ...before, role: role ?? before.role, disabled: !role, sso_lapsed: !role };
  if (user.role === before.role && user.disabled === before.disabled) return before;
  await updateUser(db, user);
  if (user.disabled) await endSessions(db, user.id);
  const details = { role: user.role, disabled: user.disabled, method: 'sso' };
  await recordAudit(db, { actor: 'probeyard', action: 'user.update', subject: user.id, details });
  return user;
}

async function addUser(db: Database, claims: Claims, role: Role): Promise<UserRow> {
  const taken = (await findUsers(db)).map(({ name }) => name);
  const user = {
    id: newId('usr'),
    name: chooseUserName(claims, taken),
    role,
    password_hash: null,
    disabled: false,
    sso_issuer: claims.iss,
    sso_subject: claims.sub,
    sso_lapsed: false,
    created_at: new Date(),
  };
  await insertUser(db, user);
  const details = { name: user.name, role, method: 'sso' };
  await recordAudit(db, { actor: 'probeyard', action: 'user.create', subject: user.id, details });
  return user;
}
