import type { Database } from '../core/database.ts';
import { newId } from '../core/ids.ts';
import { GroupEntity } from '../entities/campaigns.ts';

export const insertGroup = (db: Database, name: string, stop_on_failure = false): Promise<string> =>
  db.em.insert(GroupEntity, {
    id: newId('grp'),
    name,
    stop_on_failure,
    start_requested: false,
    created_at: new Date(),
  });

export const findGroup = (db: Database, id: string) => db.em.findOne(GroupEntity, { id });

export const groupsToStart = (db: Database) => db.em.find(GroupEntity, { start_requested: true });

export const setStartRequested = (db: Database, id: string, start_requested: boolean) =>
  db.em.nativeUpdate(GroupEntity, { id }, { start_requested });
