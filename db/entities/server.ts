import { defineEntity, type InferEntity, p } from '@mikro-orm/postgresql';
import { id, json } from './properties.ts';

export const SettingEntity = defineEntity({
  name: 'Setting',
  tableName: 'settings',
  properties: { id, sealed: p.text(), masked: json<object>() },
});

export const WorkerEntity = defineEntity({
  name: 'Worker',
  tableName: 'workers',
  properties: { id, engines: p.array(), seen_at: p.datetime() },
});

export type SettingRow = InferEntity<typeof SettingEntity>;
