import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { parse as parseYaml } from 'yaml';
import { badInput, errorMessage, parse } from '../../domain/common/errors.ts';
import { type ConfigFile, configFileSchema } from '../../domain/evaluation/config.ts';
import { MAX_MEGABYTES as ML_MEGABYTES } from '../../domain/ml/options.ts';
import { isUrl } from '../../services/frameworks/sources.ts';

export interface LoadedConfig {
  config: ConfigFile;
  /** Makes a path absolute, starting from the config file's folder. */
  locate: (path: string) => string;
}

const MAX_MEGABYTES = { config: 1, data: 64, ...ML_MEGABYTES };

/** Reads a YAML or JSON config. Without a file, every setting has its default. */
export async function readConfigFile(file?: string): Promise<LoadedConfig> {
  const folder = dirname(resolve(file ?? 'none'));
  const locate = (path: string) => resolve(folder, path.replace(/^~(?=\/)/, homedir()));
  const text = file === undefined ? '' : new TextDecoder().decode(await readNamedFile('--config', file, 'config'));
  let config: ConfigFile;
  try {
    const document: unknown = parseYaml(text.replace(/\r\n?/g, '\n'), readSetting, { merge: true, logLevel: 'error' });
    if (typeof (document ?? {}) !== 'object' || Array.isArray(document))
      throw badInput('expected keys, such as `model:`');
    config = parse(configFileSchema, document ?? {});
  } catch (error) {
    // The rest of a YAML error quotes the file, which may hold a key.
    throw badInput(`${file}: ${errorMessage(error).split('\n')[0]?.replace(/:$/, '')}`);
  }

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

/** Only these take yes and no as booleans: elsewhere they are words, as in `label_column: y`. */
const SWITCHES = new Set<unknown>(['save_responses', 'instruction_tuned', 'load_on_init', 'local_files_only']);

function readSetting(key: unknown, value: unknown): unknown {
  // A key with nothing after it, as when its lines are commented out, is unset.
  if (value === null && key !== '') return undefined;
  const isSwitch = SWITCHES.has(key) && typeof value === 'string' && /^(yes|on|no|off)$/i.test(value);
  return isSwitch ? /yes|on/i.test(value) : value;
}

/** A file's bytes, or a Problem that names the setting and the path. */
export async function readNamedFile(
  field: string,
  path: string,
  kind: keyof typeof MAX_MEGABYTES = 'data',
): Promise<Buffer> {
  try {
    if ((await stat(path)).size > MAX_MEGABYTES[kind] * 2 ** 20)
      throw new Error(`it is over ${MAX_MEGABYTES[kind]} MiB`);
    return await readFile(path);
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'there is no such file' : errorMessage(error);
    throw badInput(`${field}: cannot read ${path}: ${cause}.`);
  }
}
