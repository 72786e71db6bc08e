import type { Database } from './core/database.ts';
import { SettingEntity, type SettingRow } from './entities/server.ts';

export const findSetting = (db: Database, id: string) => db.em.findOne(SettingEntity, { id });

/** With `ignore`, a row that is there already stays as it is. */
export const saveSetting = (db: Database, row: SettingRow, onConflictAction: 'merge' | 'ignore' = 'merge') =>
  db.em.upsert(SettingEntity, row, { onConflictAction });
