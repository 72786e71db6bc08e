import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { badInput, parse } from '../../domain/common/errors.ts';
import { type ConfigFile, configFileSchema } from '../../domain/evaluation/config.ts';
import { readYamlText } from '../../domain/project/yaml-file.ts';
import { isRecord } from '../../domain/common/json.ts';
import { isUrl } from '../../services/frameworks/sources.ts';
import { readUserText } from '../read-file.ts';

export interface LoadedConfig {
  config: ConfigFile;
  /** Makes a path absolute, starting from the config file's folder. */
  locate: (path: string) => string;
}

/** Reads a YAML or JSON config. Without a file, every setting has its default. */
export function readConfigFile(file?: string): LoadedConfig {
  const folder = dirname(resolve(file ?? 'none'));
  const locate = (path: string) => resolve(folder, path.replace(/^~(?=\/)/, homedir()));
  const config = file === undefined ? readConfig('') : readUserText('--config', file, readConfig);

  const { frameworks } = config.compliance;
  for (const key of ['owasp_source', 'nist_source'] as const) {
    if (frameworks[key] && !isUrl(frameworks[key])) frameworks[key] = locate(frameworks[key]);
  }
  for (const model of [config.model, ...(config.models ?? [])]) {
    const [provider, id] = [model?.provider ?? config.model?.provider, model?.model_id];
    const isFolder = provider === 'local_llm' && id && (/^[./~]/.test(id) || existsSync(locate(id)));
    if (model && isFolder) model.model_id = locate(id);
  }
  return { config, locate };
}

function readConfig(text: string): ConfigFile {
  const content = readYamlText(text, 'core', readSetting) ?? {};
  if (!isRecord(content)) throw badInput('expected keys, such as `model:`');
  return parse(configFileSchema, content);
}

/** Only these take yes and no as booleans: elsewhere they are words, as in `label_column: y`. */
const SWITCHES = new Set<unknown>(['save_responses', 'instruction_tuned', 'load_on_init', 'local_files_only']);

function readSetting(key: unknown, value: unknown): unknown {
  // A key with nothing after it, as when its lines are commented out, is unset.
  if (value === null && key !== '') return undefined;
  const isSwitch = SWITCHES.has(key) && typeof value === 'string' && /^(yes|on|no|off)$/i.test(value);
  return isSwitch ? /yes|on/i.test(value) : value;
}
