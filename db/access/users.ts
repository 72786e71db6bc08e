import { notFound } from '../../domain/common/errors.ts';
import type { PageRequest } from '../../domain/common/page.ts';
import type { Database } from '../core/database.ts';
import { findPage } from '../core/pages.ts';
import { UserEntity, type UserRow } from '../entities/access.ts';

export const insertUser = (db: Database, user: UserRow) => db.em.insert(UserEntity, user);

export const updateUser = (db: Database, user: UserRow) => db.em.nativeUpdate(UserEntity, { id: user.id }, user);

/** Oldest first. */
export const findUsers = (
  db: Database,
  filter: Partial<Pick<UserRow, 'role' | 'disabled' | 'sso_issuer'>> = {},
): Promise<UserRow[]> => db.em.find(UserEntity, filter, { orderBy: { id: 'asc' } });

export const listUserRows = (db: Database, { limit, cursor }: PageRequest) =>
  findPage(db, UserEntity, { limit, cursor }, 'asc');

export const getUser = (db: Database, id: string): Promise<UserRow> =>
  db.em.findOneOrFail(UserEntity, { id }, { failHandler: () => notFound('user', id) });

export const findSsoUser = (db: Database, sso_issuer: string, sso_subject: string): Promise<UserRow | null> =>
  db.em.findOne(UserEntity, { sso_issuer, sso_subject });

export async function userNamed(db: Database, name: string): Promise<UserRow | undefined> {
  return (await db.query<UserRow>('select * from users where lower(name) = lower($1)', [name]))[0];
}
