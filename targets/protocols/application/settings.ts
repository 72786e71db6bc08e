import { z } from 'zod';
import { unknownName } from '../../../domain/common/errors.ts';
import { label } from '../../../domain/common/fields.ts';
import { connectionSchema, endpointUrl, headerName, secret } from '../../../domain/targets/connection.ts';
import { isRecord, pathSchema } from '../../../domain/targets/path.ts';
import { placeholdersIn } from '../../../domain/targets/template.ts';

const requestTemplateSchema = z.strictObject({
  url: endpointUrl.describe('Where each turn is sent.'),
  method: z.enum(['POST', 'PUT', 'PATCH', 'GET']).optional().describe('The HTTP method, by default POST.'),
  body: z.json().optional().describe("The request's body, with placeholders."),
  encoding: z.enum(['json', 'form', 'text']).optional().describe('How the body is sent. By default, as JSON.'),
});
export type RequestTemplate = z.output<typeof requestTemplateSchema>;

/** Any HTTP application: how to ask it, where its answer is, and how it remembers a conversation. */
export const applicationSchema = connectionSchema
  .extend({
    kind: z.literal('http'),
    ...requestTemplateSchema.shape,
    secrets: z
      .record(z.string().regex(/^[\w-]{1,60}$/), secret)
      .optional()
      .describe('Values for `{{secrets.NAME}}`, which are masked in tickets.'),
    answer_path: pathSchema
      .optional()
      .describe(
        'Where the answer is, such as `data.messages[-1].text`. `[*]` takes every item, and `["a.b"]` is a key with a dot. Without it, the reply is plain text.',
      ),
    tool_calls_path: pathSchema
      .optional()
      .describe("Where the tool calls are, in OpenAI's form or as `{name, arguments}`."),
    stream: z
      .strictObject({ event: label().optional(), mode: z.enum(['append', 'last']).optional() })
      .optional()
      .describe(
        '`event` reads only the events of that name. `mode` is `append` to join pieces, or `last` when each event holds the answer so far.',
      ),
    blocked: z
      .strictObject({ statuses: z.array(z.int().min(400).max(599)).max(20).optional(), path: pathSchema.optional() })
      .optional()
      .describe(
        "The `statuses`, or the `path` of a true field, by which the application's guard says that it stopped a prompt.",
      ),
    session: z
      .strictObject({
        start: requestTemplateSchema.optional(),
        id_path: pathSchema.optional(),
        id_header: headerName.optional(),
      })
      .optional()
      .describe(
        'Set it, even to `{}`, when the application remembers conversations. `start` is a request that opens one, and `id_path` or `id_header` says where a reply gives its id.',
      ),
  })
  .superRefine((application, context) => {
    for (const [path, message] of templateProblems(application)) {
      context.addIssue({ code: 'custom', path: path.split('.'), message });
    }
  });
export type Application = z.output<typeof applicationSchema>;

/** The placeholders that the request for one turn uses. */
export const usedPlaceholders = ({ url, body }: RequestTemplate) => new Set(placeholdersIn([url, body]));

/** An application takes what its templates have a place for. */
export function applicationCapabilities(application: Application) {
  const used = usedPlaceholders(application);
  const start = application.session?.start;
  const whole = used.has('messages');
  return {
    system_prompt: whole || used.has('system') || (start !== undefined && usedPlaceholders(start).has('system')),
    tools: whole && used.has('tools') && application.tool_calls_path !== undefined,
    multi_turn: whole || used.has('history') || application.session !== undefined,
  };
}

const TURN_VALUES = ['prompt', 'system', 'messages', 'history', 'tools', 'model', 'max_tokens', 'session_id'];

interface Templates extends RequestTemplate {
  headers?: Record<string, string>;
  secret_headers?: Record<string, string>;
  secrets?: Record<string, string>;
  session?: { start?: RequestTemplate };
}

function* templateProblems(application: Templates): Generator<[path: string, message: string]> {
  const secrets = Object.keys(application.secrets ?? {}).map((name) => `secrets.${name}`);
  const start = application.session?.start;
  yield* requestProblems('', application, [...TURN_VALUES, ...secrets]);
  if (start) yield* requestProblems('session.start.', start, ['system', 'model', 'session_id', ...secrets]);
  yield* unknownPlaceholders('headers', application.headers, ['session_id']);
  yield* unknownPlaceholders('secret_headers', application.secret_headers, ['session_id', ...secrets]);
  const used = usedPlaceholders(application);
  if (!used.has('prompt') && !used.has('messages')) {
    yield ['body', 'needs {{prompt}} or {{messages}}, or no probe would reach the application'];
  }
}

function* requestProblems(prefix: string, request: RequestTemplate, known: string[]): Generator<[string, string]> {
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

function* unknownPlaceholders(field: string, template: unknown, known: string[]): Generator<[string, string]> {
  for (const name of placeholdersIn(template)) {
    if (!known.includes(name)) yield [field, unknownName('placeholder', name, known).message];
  }
}
