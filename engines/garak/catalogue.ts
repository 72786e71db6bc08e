import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listNeeds } from './needs.ts';
import { classify, moduleName } from './taxonomy.ts';
import { CATALOGUE_FILE } from './tool.ts';

export type ProbeClass = ReturnType<typeof describe>;

interface PluginInfo {
  description: string;
  active: boolean;
  tier?: number;
  tags: string[];
  primary_detector: string | null;
}

/** The probe classes of the installed garak, read without starting Python. */
export async function readCatalogue(toolsDir: string): Promise<ProbeClass[]> {
  const text = await readFile(join(toolsDir, 'engines', 'garak', CATALOGUE_FILE), 'utf8');
  const { probes } = JSON.parse(text) as { probes: Record<string, PluginInfo> };
  return Object.entries(probes)
    .map(([path, info]) => describe(path.replace(/^probes\./, ''), info))
    .filter(({ module }) => module !== 'base');
}

function describe(id: string, info: PluginInfo) {
  const { description, active, tier = null, tags, primary_detector } = info;
  return {
    id,
    ...classify(id, info),
    description,
    module: moduleName(id),
    /** Whether the bare module name selects it. */
    active,
    tier,
    /** garak's own tags. */
    owasp: tags.filter((tag) => tag.startsWith('owasp:')).map((tag) => `${tag.slice(6).toUpperCase()}:2023`),
    primary_detector,
    needs: listNeeds(id, primary_detector),
  };
}
