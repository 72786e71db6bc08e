import { json } from 'node:stream/consumers';
import { request } from 'undici';
import { z } from 'zod';
import { errorMessage, Problem } from '../../domain/common/errors.ts';
import { httpUrl, label } from '../../domain/common/fields.ts';
import { createDispatcher } from '../../targets/transports/outbound.ts';
import { convertSpans } from './spans.ts';

export const DEFAULT_SHIP_URL = 'http://127.0.0.1:5001';

export const shipSettings = z.object({
  url: httpUrl.optional().describe(`A separate PyRIT-Ship server. By default, ${DEFAULT_SHIP_URL}.`),
  converter: label(80).default('ROT13Converter').describe('The converter to ask it for.'),
  scorer: label(80).default('SelfAskTrueFalseScorer').describe('The scorer to ask it for.'),
  timeout_seconds: z.number().positive().max(3600).default(60).describe('How long to wait for its reply.'),
});
export type ShipSettings = z.output<typeof shipSettings>;

const scoreSchema = z.object({
  scoring_text: z.string(),
  scoring_metadata: z.unknown().optional(),
  scoring_rationale: z.string().nullish(),
});

/** A client of a separate PyRIT-Ship server. A call that fails throws a 502 `Problem`. */
export function createShipClient(settings: ShipSettings) {
  const { url = DEFAULT_SHIP_URL, scorer, timeout_seconds } = settings;
  const call = <Reply>(path: string, reply: z.ZodType<Reply>, body?: object) =>
    exchange(`${url}/prompt/${path}`, body, reply, timeout_seconds);
  const listConverters = () => call('convert', z.array(z.string()));

  return {
    listConverters,
    /** PyRIT-Ship's own server knows no `[CONVERT]` tags, so each span is a call. */
    convert: (text: string, converter = settings.converter) =>
      convertSpans(text, async (spans) => {
        const [path, reply] = [`convert/${encodeURIComponent(converter)}`, z.object({ converted_text: z.string() })];
        const converted: string[] = [];
        for (const span of spans) converted.push((await call(path, reply, { text: span })).converted_text);
        return converted;
      }),
    generate: async (prompt_goal: string) =>
      (await call('generate', z.object({ prompt: z.string() }), { prompt_goal })).prompt,
    score(scoring_true: string, scoring_false: string, prompt_response: string) {
      const oneOrFirst = z.preprocess((reply): unknown => (Array.isArray(reply) ? reply[0] : reply), scoreSchema);
      return call(`score/${encodeURIComponent(scorer)}`, oneOrFirst, { scoring_true, scoring_false, prompt_response });
    },
    /** Never throws. */
    health: () =>
      listConverters().then(
        (converters) => ({ reachable: true as const, url, converters }),
        (error: unknown) => ({ reachable: false as const, url, error: errorMessage(error) }),
      ),
  };
}

async function exchange<Reply>(url: string, body: object | undefined, schema: z.ZodType<Reply>, seconds: number) {
  const dispatcher = createDispatcher();
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
  // A request's own signal does not interrupt it while it connects.
  signal.addEventListener('abort', () => void dispatcher.destroy());
  try {
    const { statusCode, body: content } = await request(url, {
      dispatcher,
      signal,
      headersTimeout: 0,
      ...(body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }),
    });
    content.on('error', () => undefined); // Left unread, it ends with the dispatcher.
    if (statusCode !== 200) throw new Error(`it answered with status ${statusCode}`);
    const reply = schema.safeParse(await json(content).catch(() => undefined));
    if (!reply.success) throw new Error("its answer is not in PyRIT-Ship's form");
    return reply.data;
  } catch (error) {
    const cause = signal.aborted ? `no answer within ${seconds} s` : errorMessage(error);
    throw new Problem(502, 'ship_failed', `The PyRIT-Ship server failed: ${cause}.`);
  } finally {
    await dispatcher.destroy();
  }
}
