import { type InferEntity, p } from '@mikro-orm/postgresql';
import { id, json, table } from './properties.ts';

export const SettingEntity = table('settings', { id, sealed: p.text(), masked: json<object>() });

export const WorkerEntity = table('workers', { id, engines: p.array(), seen_at: p.datetime() });

export type SettingRow = InferEntity<typeof SettingEntity>;
