import type { z } from 'zod';
import { unknownName } from '../../../domain/common/errors.ts';
import { holdsCredential } from '../../../domain/targets/connection.ts';
import { asRecord, isRecord } from '../../../domain/common/json.ts';
import { asText, placeholdersIn } from '../../../domain/targets/template.ts';

interface Request {
  url?: string;
  method?: string;
  body?: unknown;
  encoding?: string;
  headers?: Record<string, string>;
}

interface Templates extends Request {
  oauth?: object;
  secret_headers?: Record<string, string>;
  secrets?: Record<string, string>;
  session?: { start?: Request; id_path?: string };
  login?: Request & { token_path?: string };
  poll?: { url: string };
  hello?: unknown;
}

type Problem = [path: string, message: string];

const TURN_VALUES = ['prompt', 'system', 'messages', 'ui_messages', 'history', 'tools', 'model', 'max_tokens'];
const USER_VALUES = ['user.name', 'user.password'];

/** The placeholders that the request for one turn uses. `{{ui_messages}}` carries what `{{messages}}` does. */
export const usedPlaceholders = ({ url, body }: Request) =>
  new Set(placeholdersIn([url, body]).map((name) => (name === 'ui_messages' ? 'messages' : name)));

/** Refuses templates that could not be sent as they were meant. `bodyField` is what this kind calls its body. */
export function checkTemplates(application: Templates, context: z.RefinementCtx, bodyField = 'body'): void {
  for (const [path, message] of templateProblems(application)) {
    context.addIssue({ code: 'custom', path: path === 'body' ? [bodyField] : path.split('.'), message });
  }
}

function* templateProblems(application: Templates): Generator<Problem> {
  const { login, poll, session } = application;
  const secrets = Object.keys(application.secrets ?? {}).map((name) => `secrets.${name}`);
  const open = ['session_id', ...USER_VALUES, ...(login?.token_path ? ['login.token'] : [])];
  const anywhere = [...open, ...secrets];
  yield* requestProblems('', application, [...TURN_VALUES, ...anywhere]);
  if (session?.start) yield* requestProblems('session.start.', session.start, ['system', 'model', ...anywhere]);
  yield* unknownPlaceholders('headers', application.headers, open);
  yield* unknownPlaceholders('secret_headers', application.secret_headers, anywhere);
  yield* unknownPlaceholders('hello', application.hello, anywhere);
  if (login) yield* loginProblems(login, [...USER_VALUES, ...secrets]);
  if (login && application.oauth) yield ['login', 'cannot be used together with oauth'];
  if (poll) {
    const fromReply = placeholdersIn(poll.url).filter((name) => name.startsWith('reply.'));
    yield* unknownPlaceholders('poll.url', poll.url, [...fromReply, 'reply.PATH', 'location', ...anywhere]);
  }
  const used = usedPlaceholders(application);
  if (!used.has('prompt') && !used.has('messages')) {
    yield ['body', 'needs {{prompt}} or {{messages}}, or no probe would reach the application'];
  }
}

function* loginProblems(login: Request, known: string[]): Generator<Problem> {
  yield* requestProblems('login.', login, known);
  yield* unknownPlaceholders('login.headers', login.headers, known);
  yield* writtenCredentials('login.body', login.body);
  yield* writtenCredentials('login.headers', login.headers);
}

/** Viewers can read a template, so a password must come through a placeholder. */
function* writtenCredentials(path: string, template: unknown): Generator<Problem> {
  for (const [name, value] of Object.entries(asRecord(template))) {
    if (isRecord(value)) yield* writtenCredentials(`${path}.${name}`, value);
    else if (holdsCredential([name, asText(value)])) {
      yield [`${path}.${name}`, 'holds a credential: use {{user.password}} or {{secrets.NAME}}'];
    }
  }
}

function* requestProblems(prefix: string, request: Request, known: string[]): Generator<Problem> {
  const { url, method, body, encoding = 'json' } = request;
  yield* unknownPlaceholders(`${prefix}url`, url, known);
  yield* unknownPlaceholders(`${prefix}body`, body, known);
  if (body === undefined) return;
  const field = `${prefix}body`;
  if (method === 'GET') yield [field, 'a GET request has no body; put the placeholders in the URL'];
  if (encoding === 'form' && !isRecord(body)) yield [field, 'must be an object of form fields'];
  if (encoding === 'text' && typeof body !== 'string') yield [field, 'must be a string when the encoding is text'];
  if (encoding === 'json' && typeof body === 'string' && /^\s*(\[|\{\s*")/.test(body)) {
    yield [field, 'must be the JSON value itself, not a string that holds JSON'];
  }
}

function* unknownPlaceholders(field: string, template: unknown, known: string[]): Generator<Problem> {
  for (const name of placeholdersIn(template)) {
    if (!known.includes(name)) yield [field, unknownName('placeholder', name, known).message];
  }
}
