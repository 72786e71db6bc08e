import { unescape } from 'node:querystring';
import { badInput } from '../common/errors.ts';
import { holdsCredential } from '../targets/connection.ts';
import { isRecord } from '../common/json.ts';
import { asText, placeholdersIn } from '../targets/template.ts';
import type { Upstream } from '../targets/upstream.ts';
import type { CurlRequest } from './curl.ts';
import { placePrompt } from './find-prompt.ts';
import { isSessionId, listLeaves, replaceAt, snakeCase } from './leaves.ts';

/** A target as far as it is known. Its secrets are in the clear, in the settings that are stored encrypted. */
export interface Draft {
  upstream: Upstream;
  default_model?: string;
}

/** Headers that describe the browser or this one request, and not the application's needs. */
const BROWSER_HEADER =
  /^(sec-.*|if-.*|x-b3-.*|x-datadog-.*|accept-(encoding|language)|content-(length|type)|transfer-encoding|connection|keep-alive|upgrade.*|expect|host|authority|te|dnt|priority|pragma|cache-control|alt-used|traceparent|tracestate|baggage|sentry-trace|(x-)?(request-id|idempotency-key))$/;
const ALSO_SECRET = /(^|_)(csrf|xsrf|csrftoken|csrfmiddlewaretoken|sig|signature|sid|passwd|pwd|nonce)(_|$)/;
const TOKEN_SHAPE = /^(Bearer |Basic |eyJ[\w-]+\.[\w-]+\.|sk-[\w-]{16})/;
/** Text that a project file or a template would fill in. As a secret, it is sent as it is. */
const WOULD_BE_FILLED = /\$\{\w+\}|\{\{(?! *(prompt|messages|ui_messages|history|session_id) *\}\})/;

const isSecret = (name: string, value: string) =>
  value !== '' &&
  (holdsCredential([snakeCase(name), value]) || ALSO_SECRET.test(snakeCase(name)) || TOKEN_SHAPE.test(value));

/** Turns a copied request into a target's settings. `typed` is the message that it carries, if that is known. */
export function draftFromRequest(request: CurlRequest, typed?: string): Draft {
  const url = parseAddress(request.url);
  const { body: given, encoding } = readBody(request);
  const credentials = readHeaders(request.headers, url);
  const api = url.search === '' && isRecord(given) && modelApi(url.href, given.model);
  const hasInstructions = /"(system|developer|instructions)"/.test(request.body ?? '');
  if (api && !hasInstructions) return { ...api, upstream: { ...api.upstream, ...credentials } };

  const placed = placePrompt({ query: Object.fromEntries(url.searchParams), body: given }, typed);
  const { query, body, secrets } = moveSecrets(placed);
  const type = request.headers['content-type'];
  const usualType = !type || /^application\/(json|x-www-form-urlencoded)/i.test(type) || encoding === 'text';
  return {
    upstream: {
      kind: 'http',
      url: withQuery(url, query),
      ...(request.method !== 'POST' && { method: request.method }),
      ...(body !== undefined && { body }),
      ...(encoding && { encoding }),
      ...credentials,
      ...(!usualType && { headers: { ...credentials.headers, 'content-type': type } }),
      ...secrets,
    },
  };
}

const BODY_FIELDS = ['message', 'prompt', 'query', 'question', 'input', 'text'];

/** An address says nothing of the body, so there is a draft for each usual one. */
export function draftsFromAddress(address: string, model?: string) {
  const url = parseAddress(
    /^\w+:\/\//.test(address) ? address : `${/^(localhost|127\.)/.test(address) ? 'http' : 'https'}://${address}`,
  );
  const credentials = readHeaders({}, url);
  const api = modelApi(url.href, model);
  if (api) return { usual: [{ ...api, upstream: { ...api.upstream, ...credentials } }] };
  const { query, secrets } = moveSecrets({ query: Object.fromEntries(url.searchParams) });
  const kind = url.protocol.startsWith('ws') ? 'websocket' : 'http';
  const draft = (body: object): Draft => ({
    upstream: { kind, url: withQuery(url, query), body, ...credentials, ...secrets },
  });
  const fields = BODY_FIELDS.map((name) => [name, '{{prompt}}'] as const);
  const everyField = draft({ ...Object.fromEntries(fields), messages: [{ role: 'user', content: '{{prompt}}' }] });
  // A WebSocket does not refuse a frame that it cannot use, so trying one body after another would tell nothing.
  if (kind === 'websocket') return { usual: [], everyField };
  return {
    usual: [...fields.map((field) => draft(Object.fromEntries([field]))), draft({ messages: '{{messages}}' })],
    /** An application that answers this too answers anything, so only `everyField` is sure to reach it. */
    wrong: draft({ unused_field: '{{prompt}}' }),
    everyField,
  };
}

/** The same request with its conversation's id left to us, or undefined if it has no place for one. */
export function withSessionId(upstream: Upstream, idPath?: string): Upstream | undefined {
  const place = listLeaves(upstream.body).find(isSessionId)?.steps;
  const usesOwnId =
    placeholdersIn(upstream.body).includes('ui_messages') && isRecord(upstream.body) && upstream.body.id;
  const steps = place ?? (usesOwnId ? ['id'] : undefined);
  if (steps) return { ...upstream, body: replaceAt(upstream.body, steps, '{{session_id}}') };
  const url = upstream.url?.replace(ID_IN_URL, '$1{{session_id}}');
  if (url !== upstream.url) return { ...upstream, url };
  const name = idPath?.replace(/\.id$/, '_id').split('.').at(-1);
  return name && isRecord(upstream.body)
    ? { ...upstream, body: { ...upstream.body, [name]: '{{session_id}}' } }
    : undefined;
}

const ID_IN_URL =
  /(\/(?:conversation|thread|session|chat)s?\/(?=[\w-]*\d)(?!v\d+\b)|[?&](?:conversation|thread|session|chat)_?id=)[\w-]+/i;

function parseAddress(address: string): URL {
  const url = URL.parse(address);
  if (url && /^(http|ws)s?:$/.test(url.protocol)) return url;
  throw badInput('Expected an http, https, ws or wss address, or a request copied with "Copy as cURL".');
}

function modelApi(address: string, model: unknown): Draft | undefined {
  const [, base_url, path] = /^(http[^?]*\/v1)(\/chat\/completions|\/responses)?\/?$/.exec(address) ?? [];
  if (!base_url) return undefined;
  const upstream = { kind: path === '/responses' ? 'responses' : 'openai', base_url };
  return { upstream, ...(typeof model === 'string' && { default_model: model }) };
}

function readBody({ body, headers }: CurlRequest): { body?: unknown; encoding?: 'form' | 'text' } {
  const type = headers['content-type'] ?? '';
  if (body === undefined) return {};
  if (/multipart/i.test(type)) throw badInput('The request is a multipart form, which is not supported.');
  if (/^\s*[[{]/.test(body) && body !== '{{prompt}}') {
    try {
      return { body: JSON.parse(body) };
    } catch {
      throw badInput("The request's body is not valid JSON. Copy the command again, without changing its quotes.");
    }
  }
  const isForm = type ? /urlencoded/i.test(type) : body.includes('=');
  return isForm
    ? { body: Object.fromEntries(new URLSearchParams(body)), encoding: 'form' }
    : { body, encoding: 'text' };
}

/** Sorts headers into open and secret ones. A name and password in `url` are moved to a header. */
function readHeaders(given: Record<string, string>, url: URL) {
  const { authorization = '', referer, ...others } = given;
  const inUrl = url.username && `Basic ${Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64')}`;
  [url.username, url.password] = ['', ''];
  const api_key = /^Bearer +(.+)$/i.exec(authorization)?.[1];
  const all = {
    ...others,
    referer: referer?.split(/[?#]/)[0] ?? '',
    authorization: api_key ? '' : authorization || inUrl,
  };
  const needed = Object.entries(all).filter(([name, value]) => value && value !== '*/*' && !BROWSER_HEADER.test(name));
  const { open, hidden } = Object.groupBy(needed, ([name, value]) =>
    isSecret(name, value) || /session/.test(name) || WOULD_BE_FILLED.test(value) ? 'hidden' : 'open',
  );
  return {
    ...(api_key && { api_key }),
    ...(open && { headers: Object.fromEntries(open) }),
    ...(hidden && { secret_headers: Object.fromEntries(hidden) }),
  };
}

function moveSecrets(request: { query: unknown; body?: unknown }) {
  const secrets = new Map<string, string>();
  let moved: unknown = request;
  for (const { name, value, steps } of listLeaves(request)) {
    if (typeof value !== 'string' || !(isSecret(name, value) || WOULD_BE_FILLED.test(value))) continue;
    if (placeholdersIn(value).includes('prompt')) continue;
    const key = `${name.slice(0, 50) || 'value'}${secrets.has(name.slice(0, 50) || 'value') ? `_${secrets.size + 1}` : ''}`;
    secrets.set(key, value);
    moved = replaceAt(moved, steps, `{{secrets.${key}}}`);
  }
  return { ...(moved as typeof request), secrets: secrets.size > 0 && { secrets: Object.fromEntries(secrets) } };
}

function withQuery({ origin, pathname }: URL, query: unknown): string {
  const search = new URLSearchParams(
    Object.entries(query as object).map(([name, value]): [string, string] => [name, asText(value)]),
  );
  return `${origin}${pathname}${search.size > 0 ? `?${search}` : ''}`.replace(/%7B%7B([\w.]+)%7D%7D/g, '{{$1}}');
}
