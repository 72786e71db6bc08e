import { environmentSchema } from '../../cli/config.ts';
import { modelSchema } from '../../domain/evaluation/models.ts';
import { projectSchema } from '../../domain/project/project-file.ts';
import { mlSettingsShape } from '../../domain/ml/options.ts';
import { conditionFields } from '../../domain/probes/conditions.ts';
import { probeSchema } from '../../domain/probes/probe.ts';
import { applicationSchema } from '../../targets/protocols/application/settings.ts';
import { connectionSchema } from '../../domain/targets/connection.ts';
import { ENGINES } from '../../engines/registry.ts';
import { selectionOptions } from '../../engines/selection.ts';
import { sharedOptions } from '../../services/campaigns/plan.ts';
import { settingsSchema } from '../../services/settings/settings.ts';
import type { Fields } from './option-table.ts';

const without = (fields: Fields, names: string[]): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));

/** An engine's page leaves out the options that it shares, and the settings that only hold an option's default. */
const engineTables = ENGINES.flatMap(({ name, options, settings }): [string, Fields][] => {
  const own = (fields: Fields, shared: Fields) =>
    Object.fromEntries(Object.entries(fields).filter(([key, field]) => shared[key] !== field));
  return [
    [name, own(options.shape, selectionOptions)],
    [`${name}-settings`, own(settings.shape, options.shape)],
  ];
});

const conditions = [...Object.keys(conditionFields), 'unsafe_request', 'control'];
const probeFields = without(probeSchema.shape, conditions);

/** The fields that a page shows between `<!-- generated:NAME -->` and `<!-- end -->`, by NAME. */
export const TABLES: Record<string, Fields> = {
  ...Object.fromEntries(engineTables.filter(([, fields]) => Object.keys(fields).length > 0)),
  // The page on classifiers is about config files, which name their files by path.
  ml: mlSettingsShape,
  'common-options': sharedOptions,
  'corpus-options': selectionOptions,
  probe: probeFields,
  'probe-conditions': without(probeSchema.shape, Object.keys(probeFields)),
  connection: connectionSchema.shape,
  application: without(applicationSchema.shape, ['kind', ...Object.keys(connectionSchema.shape)]),
  'evaluation-model': modelSchema.shape,
  'set-up': projectSchema.shape,
  environment: environmentSchema.shape,
  settings: settingsSchema.shape,
};
