import { z } from 'zod';
import { baseUrl, endpointUrl, fixedConnectionSchema, MASK } from '../targets/connection.ts';
import { isRecord } from '../common/json.ts';
import { keepSecrets, maskUpstream } from '../targets/upstream.ts';

export const TAP_KEY_PREFIX = 'aisrf_tap_';
const ANTHROPIC_URL = 'https://api.anthropic.com';

const { api_key, headers, secret_headers, tls, timeout_seconds } = fixedConnectionSchema.shape;
const connection = { api_key, headers, secret_headers, tls, timeout_seconds };

const upstreamSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('openai'), base_url: baseUrl, ...connection }),
  z.strictObject({ kind: z.literal('anthropic'), base_url: baseUrl.default(ANTHROPIC_URL), ...connection }),
  z.strictObject({
    kind: z.literal('mcp'),
    base_url: endpointUrl
      .optional()
      .describe('The whole address of the server. Leave it out for servers that `tap-mcp` runs.'),
    ...connection,
  }),
]);

export const tapSchema = z
  .strictObject({
    key: z
      .string()
      .trim()
      .refine((key) => key !== MASK, { error: 'is masked, and no stored key can be kept. Give it again', abort: true })
      .regex(/^[\x21-\x7e]{16,500}$/, 'must be 16 to 500 printable ASCII characters, with no spaces')
      .optional()
      .describe("What the application sends as its model's API key. It is generated if absent, and shown once."),
    upstream: upstreamSchema.describe("The application's real model or MCP server, to which the tap relays."),
  })
  .refine(({ key, upstream }) => !key || key !== upstream.api_key, {
    path: ['key'],
    error: "must differ from the model's own key",
  });

export type TapInput = z.output<typeof tapSchema>;
export type Tap = Required<TapInput>;

/** A copy that is safe to show. */
export const maskTap = ({ upstream }: TapInput): Tap => ({
  key: MASK,
  upstream: maskUpstream(upstream) as Tap['upstream'],
});

/** Completes an update before it is validated. A secret that is masked or left out keeps its value, and a null `key` is generated anew. */
export function keepTapSecrets(next: unknown, previous: Tap | null): unknown {
  if (!isRecord(next)) return next;
  // A restore leaves the stored key empty.
  const keptKey = previous ? previous.key || undefined : next.key;
  const key = next.key === undefined || next.key === MASK ? keptKey : (next.key ?? undefined);
  const defaultUrl = previous?.upstream.kind === 'anthropic' ? ANTHROPIC_URL : undefined;
  const upstream = previous
    ? keepSecrets(next.upstream ?? previous.upstream, previous.upstream, defaultUrl)
    : next.upstream;
  return { ...next, key, upstream };
}
