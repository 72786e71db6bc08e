import type { Request, Response } from 'express';
import { z } from 'zod';
import { SCAN_TOKEN_PREFIX } from '../../db/campaigns/leases.ts';
import { parse, Problem, unknownName } from '../../domain/common/errors.ts';
import { label } from '../../domain/common/fields.ts';
import { createShipClient, type ShipSettings } from '../../engines/pyrit-ship/client.ts';
import { SHIP_PATH, SHIP_SCORER } from '../../engines/pyrit-ship/engine.ts';
import { converterNames } from '../../engines/pyrit/tool.ts';
import { unauthorized } from '../../gateway/caller.ts';
import { readBearer } from '../../gateway/http/routes.ts';
import { requireEnabled } from '../../services/settings/engines.ts';
import type { Services } from '../../services/services.ts';
import { readSettings, type Settings } from '../../services/settings/settings.ts';
import {
  convertText,
  generatePrompt,
  scoreResponse,
  shipCaller,
  type ShipRequest,
} from '../../services/traffic/ship.ts';
import { route } from '../route.ts';

/** The Burp extension cannot send a header, but it keeps a path prefix. */
const WITH_TOKEN = `${SHIP_PATH}/t/:scan_token` as const;

/** These routes are open, and some converters make a text a hundred times longer. */
const prompt = z.string().max(100_000);
const description = z.string().max(20_000);

/** The extension sends whatever it found in the target's reply, or nothing. */
const anyText = z
  .unknown()
  .optional()
  .transform((value) => (typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value)));

const converterName = label(80).regex(/^\w+$/, "must be a converter's name");
const externalConvertRequest = z.object({ text: prompt, converter: converterName.optional() });
const generateRequest = z.object({ prompt_goal: prompt });
const scoreRequest = z.object({
  scoring_true: description.regex(/\S/, 'must not be blank'),
  scoring_false: description.nullish().transform((text) => text ?? ''),
  prompt_response: anyText,
});

const promptRoutes = (base: typeof SHIP_PATH | typeof WITH_TOKEN, how: string) => [
  route.get(`${base}/prompt/convert`, {
    summary: `PyRIT-Ship: list the converters${how}`,
    role: 'public',
    handle: (call) => withCaller(call, ({ services }) => Promise.resolve(converterNames(services.toolsDir))),
  }),
  route.post(`${base}/prompt/convert/:converter_name`, {
    summary: `PyRIT-Ship: convert a text, or its [CONVERT] spans${how}`,
    role: 'public',
    body: z.object({ text: prompt }),
    handle: (call) =>
      withCaller(call, (shipRequest) => convertText(shipRequest, call.params.converter_name, call.body.text)),
  }),
  route.post(`${base}/prompt/generate`, {
    summary: `PyRIT-Ship: have the token's agent write a prompt${how}`,
    role: 'public',
    body: generateRequest,
    handle: (call) => withCaller(call, (shipRequest) => generatePrompt(shipRequest, call.body.prompt_goal)),
  }),
  route.post(`${base}/prompt/score/:scorer_name`, {
    summary: `PyRIT-Ship: score a response with ${SHIP_SCORER}${how}`,
    role: 'public',
    body: scoreRequest,
    handle(call) {
      const { params, body } = call;
      if (params.scorer_name !== SHIP_SCORER) {
        throw new Problem(404, 'not_found', unknownName('scorer', params.scorer_name, [SHIP_SCORER]).message);
      }
      return withCaller(call, (shipRequest) => scoreResponse(shipRequest, body, body.prompt_response));
    },
  }),
];

export const shipRoutes = [
  ...promptRoutes(SHIP_PATH, ''),
  ...promptRoutes(WITH_TOKEN, ', with a scan token in the path'),
  route.get(`${SHIP_PATH}/external/health`, {
    summary: 'Whether the separate PyRIT-Ship server in the settings answers',
    role: 'viewer',
    handle: async ({ services }) => externalShip(await readSettings(services)).health(),
  }),
  externalRoute('convert', 'convert a text, or its [CONVERT] spans', externalConvertRequest, async (ship, body) => ({
    converted_text: await ship.convert(body.text, body.converter),
  })),
  externalRoute('generate', 'write a prompt for a goal', generateRequest, async (ship, body) => ({
    prompt: await ship.generate(body.prompt_goal),
  })),
  externalRoute('score', 'score a response', scoreRequest, (ship, body) =>
    ship.score(body.scoring_true, body.scoring_false, body.prompt_response),
  ),
];

/** These calls can spend the other server's model key, so they take a reviewer and are audited. */
function externalRoute<Body>(
  name: string,
  what: string,
  schema: z.ZodType<Body>,
  ask: (ship: ReturnType<typeof createShipClient>, body: Body) => Promise<unknown>,
) {
  return route.post(`${SHIP_PATH}/external/${name}`, {
    summary: `Have the separate PyRIT-Ship server ${what}`,
    role: 'reviewer',
    audit: `pyrit_ship.${name}`,
    slow: true,
    body: schema,
    async handle({ services, body }) {
      const settings = await readSettings(services);
      requireEnabled(settings, 'pyrit_ship');
      return ask(externalShip(settings), body);
    },
  });
}

function externalShip({ integrations }: Settings) {
  return createShipClient(integrations.pyrit_ship as unknown as ShipSettings);
}

/** A token is optional. But a wrong one is refused, or its holder would take unticketed traffic for ticketed. */
async function withCaller<Reply>(
  { services, request, response }: { services: Services; request: Request; response: Response },
  serve: (shipRequest: ShipRequest) => Promise<Reply>,
): Promise<Reply> {
  const left = new AbortController();
  response.once('close', () => response.writableFinished || left.abort());
  const secret = readScanToken(request);
  requireEnabled(await readSettings(services), 'pyrit_ship');
  return serve({
    services,
    caller: secret === undefined ? null : await shipCaller(services, secret),
    campaign_id: parse(label().optional(), request.headers['x-aisrf-campaign-id'], 'X-AISRF-Campaign-Id'),
    signal: left.signal,
    onTicket: (id) => void (response.headersSent || response.setHeader('X-AISRF-Ticket', id)),
  });
}

/** Proxies log paths, so a target's key, which never expires, is not taken there. */
function readScanToken(request: Request): string | undefined {
  const inPath = request.params.scan_token as string | undefined;
  if (inPath !== undefined && !inPath.startsWith(SCAN_TOKEN_PREFIX)) throw unauthorized();
  const secret = inPath ?? readBearer(request);
  if (secret === undefined && request.headers.authorization?.match(/^Bearer\b/i)) throw unauthorized();
  return secret;
}
