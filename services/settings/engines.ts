import { findRuns } from '../../db/campaigns/runs.ts';
import { haltCampaign } from '../../db/campaigns/leases.ts';
import { Problem, unknownName } from '../../domain/common/errors.ts';
import type { Engine, Host } from '../../engines/engine.ts';
import { ENGINES } from '../../engines/registry.ts';
import type { Services } from '../services.ts';
import { readSettings, type Settings } from './settings.ts';

export function engineNamed(name: string): Engine {
  const engine = ENGINES.find((candidate) => candidate.name === name);
  if (engine) return engine;
  const known = ENGINES.map((candidate) => candidate.name);
  throw new Problem(404, 'not_found', unknownName('engine', name, known).message);
}

export const engineHost = ({ toolsDir, dataDir }: Services, engine: Engine, settings: Settings): Host => ({
  toolsDir,
  dataDir,
  settings: settings.integrations[engine.name],
});

export const isInstalled = (engine: Engine, host: Host): boolean => engine.tool?.installed(host) ?? true;

export function requireInstalled(engine: Engine, host: Host): void {
  if (isInstalled(engine, host)) return;
  const message = `The ${engine.name} engine is not installed. Run: probeyard engines install ${engine.name}`;
  throw new Problem(409, 'engine_not_installed', message);
}

const isEnabled = (settings: Settings, name: string): boolean => settings.integrations[name]?.enabled ?? true;

const whyDisabled = (name: string) =>
  `The ${name} engine is disabled. An admin enables it with the setting integrations.${name}.enabled.`;

export function requireEnabled(settings: Settings, name: string): void {
  if (!isEnabled(settings, name)) throw new Problem(409, 'engine_disabled', whyDisabled(name));
}

/** Their campaigns stop sending at once and end FAILED, so that they can be resumed later. */
export async function haltDisabledEngines({ db }: Services, settings: Settings): Promise<void> {
  for (const { id, engine } of await findRuns(db, { status: 'RUNNING' })) {
    if (!isEnabled(settings, engine)) await haltCampaign(db, id, whyDisabled(engine));
  }
}

export async function listEngines(services: Services) {
  const settings = await readSettings(services);
  const described = ENGINES.map(async (engine) => {
    const host = engineHost(services, engine, settings);
    const installed = isInstalled(engine, host);
    const enabled = isEnabled(settings, engine.name);
    const capabilities = installed && enabled ? await engine.capabilities?.(host) : undefined;
    const { name, description, tool, targetless = false, quick } = engine;
    return { name, description, installed, enabled, version: tool?.version ?? null, targetless, quick, capabilities };
  });
  return Promise.all(described);
}

export async function readEngineCatalogue(services: Services, name: string) {
  const engine = engineNamed(name);
  const host = engineHost(services, engine, await readSettings(services));
  // Some engines have a catalogue without their tool, so this is asked only once reading it has failed.
  return engine.catalogue(host).catch((error: unknown) => {
    if (!(error instanceof Problem)) requireInstalled(engine, host);
    throw error;
  });
}
