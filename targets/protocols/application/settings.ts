import { z } from 'zod';
import { label } from '../../../domain/common/fields.ts';
import { connectionSchema, endpointUrl, headerName, secret } from '../../../domain/targets/connection.ts';
import { pathSchema } from '../../../domain/targets/path.ts';
import { checkTemplates, usedPlaceholders } from './template-checks.ts';

const requestTemplateSchema = z.strictObject({
  url: endpointUrl.describe('Where each turn is sent.'),
  method: z.enum(['POST', 'PUT', 'PATCH', 'GET']).optional().describe('The HTTP method, by default POST.'),
  body: z.json().optional().describe("The request's body, with placeholders."),
  encoding: z.enum(['json', 'form', 'text']).optional().describe('How the body is sent. By default, as JSON.'),
});
export type RequestTemplate = z.output<typeof requestTemplateSchema>;

const loginSchema = requestTemplateSchema.extend({
  url: endpointUrl.describe('Where a user signs in.'),
  headers: z.record(headerName, label(2000)).optional().describe('Headers for this request only.'),
  token_path: pathSchema
    .optional()
    .describe("Where the reply has the token. Without it, the login's cookies are used."),
});
export type Login = z.output<typeof loginSchema>;

/** One value or several. They are compared as text, in any case. */
const scalar = z.union([label(200), z.number(), z.boolean()]);
export const expectedValues = z.union([scalar, z.array(scalar).min(1).max(20)]);

const pollSchema = z.strictObject({
  url: label(2000)
    .refine(
      (url) => /^\{\{ *(location|reply\.[\w.-]+) *\}\}$/.test(url) || endpointUrl.safeParse(url).success,
      'must be a URL with a fixed host, or one placeholder',
    )
    .describe('Where the job is read, with `{{reply.PATH}}` or `{{location}}` from the reply to the prompt.'),
  done_path: pathSchema.describe("Where a poll's reply says how the job stands."),
  done_value: expectedValues.optional().describe('What it says when the job is done. By default, any true value.'),
  failed_value: expectedValues.optional().describe('What it says when the job has failed.'),
  interval_seconds: z.number().min(0.01).max(600).optional().describe('By default, it grows from 0.1 to 2.'),
  timeout_seconds: z.number().positive().max(3600).optional().describe("By default, the upstream's."),
});
export type Poll = z.output<typeof pollSchema>;

/** The settings that the other kinds of application take from. */
export const applicationFields = {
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
  login: loginSchema.optional().describe('The request that signs a user in.'),
};

/** Any HTTP application: how to ask it, where its answer is, and how it remembers a conversation. */
export const applicationSchema = connectionSchema
  .extend({
    kind: z.literal('http'),
    ...requestTemplateSchema.shape,
    ...applicationFields,
    poll: pollSchema.optional().describe('For an application that starts a job, and answers later.'),
  })
  .superRefine((application, context) => checkTemplates(application, context));

/** What the protocol needs of an application, however it is reached. */
export type Application = Omit<z.output<typeof applicationSchema>, 'kind'> & { kind: string };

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
