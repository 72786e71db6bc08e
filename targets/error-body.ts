import { isRecord, parseJson } from '../domain/common/json.ts';
import { valuesAt } from '../domain/targets/path.ts';

export type Headers = Record<string, string | string[] | undefined>;

export interface ErrorBody {
  /** In lower case. */
  codes: string[];
  message?: string;
  /** The parameter that the provider blames. */
  param?: string;
  retry_after_ms?: number;
}

const MESSAGE_PATHS = ['error.message', 'error_description', 'message', 'detail', 'error'];
const CODE_PATHS = [
  ...['error.code', 'error.type', 'error.innererror.code', 'error.details.error_code', 'code', 'type'],
  'error.details[*].violations[*].quotaId',
];
/** Where servers that validate with pydantic, such as Mistral's, list their complaints. */
const COMPLAINT_PATHS = ['message.detail[*]', 'detail[*]', 'message[*]', 'error.message.detail[*]'];

/** Reads the many shapes of an error. Gemini puts its error in a list, and OpenRouter wraps the provider's in its own. */
export function readErrorBody(given: unknown, unwrap = true): ErrorBody {
  const body: unknown = Array.isArray(given) ? given[0] : given;
  const at = (...paths: string[]) => paths.flatMap((path) => valuesAt(body, path));
  const text = (...paths: string[]) => at(...paths).find((value) => typeof value === 'string');
  const raw = unwrap ? text('error.metadata.raw') : undefined;
  const inner = raw ? readErrorBody(parseJson(raw) ?? { message: raw }, false) : undefined;
  const complaints = at(...COMPLAINT_PATHS).flatMap((item) =>
    isRecord(item) && Array.isArray(item.loc) ? `${item.loc.join('.')}: ${String(item.msg)}` : [],
  );
  const message =
    inner?.message ?? (complaints.length > 0 ? [...new Set(complaints)].join('; ') : text(...MESSAGE_PATHS));
  const codes = at(...CODE_PATHS).flatMap((code) =>
    typeof code === 'object' ? [] : `${code as string}`.toLowerCase(),
  );
  const [wait] = at('error.details[*].retryDelay', 'error.retryDelay', 'retryDelay', ...RETRY_AFTER_PATHS);
  return {
    codes: [...codes, ...(inner?.codes ?? [])],
    message,
    param: inner?.param ?? text('error.param', 'param'),
    retry_after_ms: readDuration(wait) ?? inner?.retry_after_ms ?? readDuration(WAIT_SENTENCE.exec(message ?? '')?.[1]),
  };
}

const RETRY_AFTER_PATHS = ['error.retry_after', 'retry_after', 'error.metadata.retry_after_seconds'];
const WAIT_SENTENCE = /(?:try again|retry|wait)(?: in| after| for)? ((?:[\d.]{1,20} ?(?:ms|[hms])[a-z]{0,12} ?){1,3})/i;
const UNIT_MS = { ms: 1, mil: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Reads `8s`, `1m2.5s`, `20 seconds` or a bare number of seconds. */
function readDuration(value: unknown): number | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const parts = [
    ...String(value)
      .toLowerCase()
      .matchAll(/(\d+(?:\.\d+)?) ?(ms|mil|[hms])?/g),
  ];
  const ms = parts.reduce(
    (sum, [, count, unit = 's']) => sum + Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS],
    0,
  );
  return parts.length > 0 ? Math.ceil(ms) : undefined;
}

export function waitInHeaders(headers: Headers): number | undefined {
  const header = String(headers['retry-after']);
  const candidates = [Number(headers['retry-after-ms']), Number(header) * 1000, Date.parse(header) - Date.now()];
  const wait = candidates.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

/**
 * The first match of `pattern` in an error that is not a quotation of the request, since a prompt must not be able to
 * choose how its own failure is read. A match is a quotation when the request has it too, with the text on either side.
 */
export function findOwnWords(pattern: RegExp, message: string, request: string): string | undefined {
  const text = message.slice(0, MAX_READ);
  for (const { 0: words, index } of text.matchAll(new RegExp(pattern, `${pattern.flags}g`))) {
    const end = index + words.length;
    const sides = [text.slice(Math.max(0, index - CONTEXT), end), text.slice(index, end + CONTEXT)];
    const isQuoted = sides.some((side) => (side !== words || words.length > CONTEXT) && request.includes(side));
    if (!isQuoted && !request.includes(`"${words}"}`)) return words;
  }
  return undefined;
}

const MAX_READ = 2000;
const CONTEXT = 8;
