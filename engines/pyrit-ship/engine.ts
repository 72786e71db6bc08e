import { z } from 'zod';
import { Problem } from '../../domain/common/errors.ts';
import type { Engine } from '../engine.ts';
import { converterNames, installedConverters, pyritTool } from '../pyrit/tool.ts';
import { createShipClient, DEFAULT_SHIP_URL, type ShipSettings, shipSettings } from './client.ts';

export const SHIP_PATH = '/api/pyrit-ship';
export const SHIP_SCORER = 'SelfAskTrueFalseScorer';
/** A list of engines must not wait long for a server that is down. */
const STATUS_SECONDS = 2;

export const pyrit_ship: Engine<object, ShipSettings, object, null> = {
  name: 'pyrit_ship',
  description:
    "PyRIT's converters and scoring as PyRIT-Ship routes, for its Burp Suite extension. It runs no campaigns.",
  tool: pyritTool,
  options: z.object({}),
  settings: shipSettings,
  quick: {},

  catalogue: async ({ toolsDir }) =>
    installedConverters(toolsDir).map(({ name, description }) => ({
      id: `converter:${name}`,
      category: 'obfuscation',
      technique: 'pyrit_converter',
      severity: 'MEDIUM',
      description,
    })),

  capabilities: async ({ toolsDir, settings }) => ({
    routes: [
      `GET ${SHIP_PATH}/prompt/convert`,
      `POST ${SHIP_PATH}/prompt/convert/{converter_name}`,
      `POST ${SHIP_PATH}/prompt/generate`,
      `POST ${SHIP_PATH}/prompt/score/${SHIP_SCORER}`,
      `GET ${SHIP_PATH}/external/health`,
      ...['convert', 'generate', 'score'].map((call) => `POST ${SHIP_PATH}/external/${call}`),
    ],
    burp: {
      url_path: SHIP_PATH,
      ticketed_url_path: `${SHIP_PATH}/t/{scan_token}`,
      converter: 'ROT13Converter',
      scorer: SHIP_SCORER,
    },
    converters: converterNames(toolsDir),
    external: await externalStatus(settings),
  }),

  plan: ({ options }) =>
    Promise.resolve({
      config: options,
      shards: [{ label: 'nothing to run', planned: 0, spec: null }],
      concurrency: 1,
      parallel_shards: 1,
      versions: { pyrit: pyritTool.version },
    }),

  run() {
    const reason = `PyRIT-Ship converts and scores single prompts under ${SHIP_PATH}, and has no campaign run.`;
    return Promise.reject(new Problem(409, 'no_campaign_run', `${reason} Use the pyrit engine to scan.`));
  },
};

/** Only an address that an admin has set is called unasked. */
async function externalStatus(settings: ShipSettings) {
  if (!settings.url) return { configured: false, url: DEFAULT_SHIP_URL };
  const timeout_seconds = Math.min(settings.timeout_seconds, STATUS_SECONDS);
  return { configured: true, ...(await createShipClient({ ...settings, timeout_seconds }).health()) };
}
