import type { ChatRequest } from '../common/chat.ts';
import { MASK } from '../targets/connection.ts';
import { isRecord } from '../common/json.ts';
import { maskSecrets } from './mask.ts';

/** A request as its ticket records it, with the credentials already masked. */
export interface RecordedRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: unknown;
}

const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** The same request to the target. Each credential is read from a variable, and each of `secrets` is masked. */
export function directCurl({ method, url, headers, body }: RecordedRequest, secrets: string[]): string {
  const isForm = headers['content-type']?.includes('urlencoded') && isRecord(body);
  const masked = body == null ? null : maskValues(body, secrets);
  const data = isForm ? String(new URLSearchParams(masked as Record<string, string>)) : asData(masked);
  return [
    `curl -sS --globoff -X ${method} ${quoted(maskSecrets(url, secrets))}`,
    ...Object.entries(headers).flatMap(([name, value]) =>
      name === 'traceparent' ? [] : `-H ${header(name, value, secrets)}`,
    ),
    ...(data === null ? [] : [`--data-raw ${quoted(data)}`]),
  ].join(' \\\n  ');
}

/** For a target that curl cannot speak to: the same request through Probeyard's gateway. */
export const gatewayCurl = (request: ChatRequest, secrets: string[]): string =>
  [
    'curl -sS "$PROBEYARD_URL/v1/chat/completions"',
    '-H "authorization: Bearer $PROBEYARD_AGENT_KEY"',
    "-H 'content-type: application/json'",
    `--data-raw ${quoted(JSON.stringify(maskValues(request, secrets)))}`,
  ].join(' \\\n  ');

function header(name: string, value: string, secrets: string[]): string {
  if (!value.includes(MASK)) return quoted(`${name}: ${maskSecrets(value, secrets)}`);
  if (name === 'authorization') return '"authorization: Bearer $TARGET_TOKEN"';
  return `${quoted(`${name}: `)}"$TARGET_${name.toUpperCase().replace(/\W/g, '_')}"`;
}

const asData = (body: unknown) => (body === null || typeof body === 'string' ? body : JSON.stringify(body));

const maskValues = (body: unknown, secrets: string[]): unknown =>
  JSON.parse(
    JSON.stringify(body, (_, value: unknown) => (typeof value === 'string' ? maskSecrets(value, secrets) : value)),
  );
