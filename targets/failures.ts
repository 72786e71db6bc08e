import { STATUS_CODES } from 'node:http';
import type { Usage } from '../domain/common/chat.ts';
import { errorMessage } from '../domain/common/errors.ts';
import type { Failure, FailureKind } from '../domain/traffic/ticket.ts';
import { valuesAt } from '../domain/targets/path.ts';
import { parseJson } from '../domain/common/json.ts';
import { type Headers, readErrorBody, waitInHeaders } from './error-body.ts';
import { classifyError } from './known-errors.ts';

/** Thrown inside an adapter, and turned into its reply's `failure`. */
export class TargetFailure extends Error {
  readonly failure: Failure;
  readonly usage?: Usage;

  constructor(kind: FailureKind, message: string, { usage, ...details }: Partial<Failure> & { usage?: Usage } = {}) {
    super(message);
    this.failure = { ...details, kind, message };
    this.usage = usage;
  }
}

/** Classifies a reply whose status is not 2xx. `request` is the text that was sent. */
export function httpFailure(status: number, headers: Headers, text: string, request = ''): TargetFailure {
  const heading = `HTTP ${status}`;
  if (status < 400) {
    const location = String(headers.location ?? 'an unnamed address').split('?')[0];
    const message = `${heading}: redirected to ${location}. Redirects are not followed; configure the final URL.`;
    return new TargetFailure('unreachable', message, { status });
  }
  const isPage = /^\s*</.test(text);
  const { codes, message, param, retry_after_ms: waitInBody } = readErrorBody(parseJson(text));
  const said = (message ?? (isPage ? pageTitle(text) : text.trim())) || '';
  // A web firewall answers 403 with a page for one prompt that it dislikes. That says nothing about the key.
  const fallback = status === 403 && isPage ? 'rejected' : kindOfStatus(status);
  const { kind, unsupported } = classifyError(status, { codes, message: said }, request) ?? { kind: fallback };
  const retry_after_ms = waitInHeaders(headers) ?? waitInBody;
  return new TargetFailure(kind, `${heading}: ${said || STATUS_CODES[status]}${hint(kind, status, said)}`, {
    status,
    ...(retry_after_ms !== undefined && { retry_after_ms }),
    ...(param && kind === 'rejected' && { param: param.slice(0, 100) }),
    ...(unsupported && { unsupported }),
  });
}

export const pageTitle = (html: string) => /<title>([^<]{1,200})</i.exec(html)?.[1];

export const KEY_ADVICE = " (check the API key: the agent's api_key, or --api-key-env for a scan)";

export const ADDRESS_ADVICE =
  "Check that the URL is the API's, which for a model usually ends in /v1, and not that of a web page or a sign-in.";

/** Classifies an error that came inside a 2xx reply or an event stream. */
export function embeddedFailure(body: unknown, request = ''): TargetFailure {
  const { codes, message = 'no message', retry_after_ms } = readErrorBody(body);
  const status = codes.map(Number).find((code) => code >= 400 && code < 600);
  const fallback = status ? kindOfStatus(status) : codes.includes('invalid_request_error') ? 'rejected' : 'transient';
  const { kind, unsupported } = classifyError(status, { codes, message }, request) ?? { kind: fallback };
  return new TargetFailure(kind, `The target reported an error: ${message}`, {
    ...(status === 429 && { status, retry_after_ms }),
    ...(unsupported && { unsupported }),
  });
}

/** Classifies what the HTTP client threw. */
export function networkFailure(error: unknown, origin: string): TargetFailure {
  const code = String(valuesAt(error, 'code')[0] ?? '');
  const message = errorMessage(error);
  const cause = message.includes(code) ? message : `${message} (${code})`;
  if (/^(ECONNRESET|EPIPE|UND_ERR_SOCKET|UND_ERR_INFO|UND_ERR_RES_|ERR_HTTP2_)/.test(code)) {
    return new TargetFailure('transient', `The connection to ${origin} broke: ${cause}`);
  }
  const advice = NETWORK_ADVICE.find(([pattern]) => pattern.test(cause))?.[1];
  // OpenSSL's own text is a line of source references.
  const shown = code.startsWith('ERR_SSL_') ? code : cause;
  return new TargetFailure('unreachable', `Could not reach ${origin}: ${shown}${advice ? `. ${advice}` : ''}`);
}

const NETWORK_ADVICE: [RegExp, string][] = [
  [/SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/, 'For a private CA, set tls.ca.'],
  [
    /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|wrong version number/,
    'This port does not speak TLS. Use http:// instead of https://.',
  ],
  [/ECONNREFUSED/, 'Check that the server is running, and its port.'],
  [/ENOTFOUND|EAI_AGAIN/, 'Check the host name.'],
  [/UND_ERR_CONNECT_TIMEOUT/, 'Check the address, and any firewall or proxy on the way.'],
];

function kindOfStatus(status: number): FailureKind {
  if (status === 401 || status === 403 || status === 407) return 'credentials';
  if (status === 402) return 'quota';
  if (status === 404 || status === 405 || status === 501) return 'model';
  return status >= 500 || [408, 409, 425, 429].includes(status) ? 'transient' : 'rejected';
}

function hint(kind: FailureKind, status: number, message: string): string {
  if (kind === 'credentials') return KEY_ADVICE;
  if (kind === 'too_long')
    return " (the prompt does not fit: raise the server's limit and start a new scan to test it)";
  if (kind === 'model' && (status === 404 || status === 405)) return ' (check the URL and the model name)';
  if (/^\d* ?the plain http request was sent to https|^client sent an http request to an https/i.test(message))
    return ' (use https://)';
  return /^unsupported (parameter|value)/i.test(message) && kind === 'rejected'
    ? " (the agent's upstream.parameters can rename or drop it)"
    : '';
}
