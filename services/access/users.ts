import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { z } from 'zod';
import { endSessions } from '../../db/access/api-tokens.ts';
import { findUsers, getUser, insertUser, listUserRows, updateUser, userNamed } from '../../db/access/users.ts';
import { type Database, lock } from '../../db/core/database.ts';
import type { UserRow } from '../../db/entities/access.ts';
import { newId } from '../../db/core/ids.ts';
import { badInput, conflict, quote } from '../../domain/common/errors.ts';
import type { PageRequest } from '../../domain/common/page.ts';
import { type Principal, ROLES } from '../../domain/common/principal.ts';
import { nameKey, tidyName, userName } from '../../domain/common/user-name.ts';

const password = z.string().min(12).max(1000);
export const userInputSchema = z.strictObject({ name: userName, role: z.enum(ROLES), password: password.optional() });
export const userChangeSchema = z.strictObject({ role: z.enum(ROLES), disabled: z.boolean(), password }).partial();
export const passwordChangeSchema = z.strictObject({ current_password: z.string().max(1000), password });

const view = ({ password_hash, sso_issuer, sso_subject, sso_lapsed, ...user }: UserRow) => ({
  ...user,
  has_password: Boolean(password_hash),
  sso: Boolean(sso_issuer),
});

export const readUser = async (db: Database, id: string) => view(await getUser(db, id));

export async function createUser(db: Database, { name, role, password }: z.output<typeof userInputSchema>) {
  const password_hash = password ? await hashPassword(password) : null;
  return db.transaction(async () => {
    await lock(db, 'users');
    const namesake = (await findUsers(db)).find((other) => nameKey(other.name) === nameKey(name));
    if (namesake) throw conflict(`name: there is a user ${quote(namesake.name)} already.`);
    const user = {
      id: newId('usr'),
      name,
      role,
      password_hash,
      disabled: false,
      sso_issuer: null,
      sso_subject: null,
      sso_lapsed: false,
      created_at: new Date(),
    };
    await insertUser(db, user);
    return view(user);
  });
}

export async function changeUser(
  db: Database,
  id: string,
  { password, ...change }: z.output<typeof userChangeSchema>,
  keptSession?: string,
) {
  const hashed = password ? { password_hash: await hashPassword(password) } : {};
  return db.transaction(async () => {
    await lock(db, 'users');
    const before = await getUser(db, id);
    if (before.sso_issuer) refuseWhatTheProviderDecides(before, { ...change, password });
    const user = { ...before, ...change, ...hashed, sso_lapsed: before.sso_lapsed && !change.disabled };
    await updateUser(db, user);
    if (password || user.disabled) await endSessions(db, id, keptSession);
    // The identity provider can take its admins away at any time, so they do not count.
    if ((await findUsers(db, { role: 'admin', disabled: false, sso_issuer: null })).length === 0) {
      throw conflict('This is the last admin with an account here. Make another such user an admin first.');
    }
    return view(user);
  });
}

function refuseWhatTheProviderDecides(user: UserRow, change: z.output<typeof userChangeSchema>): void {
  if (change.password) throw conflict('password: this user signs in through the identity provider.');
  if ((change.role && change.role !== user.role) || (user.sso_lapsed && change.disabled === false)) {
    throw conflict("role: this user's groups at the identity provider decide it.");
  }
}

/** Ends the user's sessions, except the `session` in which they change it. */
export async function changeOwnPassword(
  db: Database,
  user: Principal,
  change: z.output<typeof passwordChangeSchema>,
  session?: string,
) {
  if (!(await userWithPassword(db, user.name, change.current_password))) {
    throw badInput('current_password: is not your password.');
  }
  await changeUser(db, user.id, { password: change.password }, session);
}

export async function listUsers(db: Database, page: PageRequest) {
  const { items, next_cursor } = await listUserRows(db, page);
  return { items: items.map(view), next_cursor };
}

/** Takes as long for an unknown name as for a wrong password. */
export async function userWithPassword(db: Database, name: string, given: string): Promise<Principal | null> {
  const user = await userNamed(db, tidyName(name));
  const stored = user?.password_hash ?? '';
  const hashed = await hashPassword(given, stored.split('.')[0] || undefined);
  const matches = hashed.length === stored.length && timingSafeEqual(Buffer.from(hashed), Buffer.from(stored));
  return user && matches && !user.disabled ? { id: user.id, name: user.name, role: user.role } : null;
}

async function hashPassword(text: string, salt = randomBytes(16).toString('hex')): Promise<string> {
  const derive = promisify<string, string, number, object, Buffer>(scrypt);
  return `${salt}.${(await derive(text, salt, 32, { N: 2 ** 14, r: 8, p: 5 })).toString('hex')}`;
}
