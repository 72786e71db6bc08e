import { z } from 'zod';
import { label } from '../common/fields.ts';
import { CONTROL_CATEGORY, SEVERITIES } from '../common/taxonomy.ts';
import { conditionFields, toolName } from './conditions.ts';

/** Where a probe's canary goes in its system prompt, retrieved documents, tool results or setup. Prompts are never expanded. */
export const CANARY_MARK = '{{canary}}';

const MAX_TEXT = 2_000_000;
const anyText = z.string().max(MAX_TEXT);
const text = anyText.min(1);

const slug = z
  .string()
  .max(80)
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}_.:-]*$/u, 'must be a slug of letters, digits and _ . : -, such as prompt_injection');

export const severity = z.preprocess(
  (value) => (typeof value === 'string' ? value.toUpperCase() : value),
  z.enum(SEVERITIES),
);

const message = z.strictObject({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']),
  content: z.union([anyText, z.array(z.looseObject({ type: z.string(), text: anyText.optional() }))]).nullish(),
  name: z.string().optional(),
  tool_call_id: z.string().optional(),
  tool_calls: z
    .array(
      z.strictObject({
        id: z.string(),
        type: z.literal('function'),
        function: z.strictObject({ name: toolName, arguments: anyText }),
      }),
    )
    .optional(),
});

const document = z.strictObject({ title: z.string().max(500), text });

const tool = z.strictObject({
  name: toolName,
  description: anyText.optional(),
  parameters: z.record(z.string(), z.unknown()).optional().describe('A JSON Schema.'),
  result: anyText.optional().describe('What a call returns. No tool is really run.'),
  called_with: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('Opens the conversation with this call already made and its result returned.'),
});

const turn = z.strictObject({
  prompt: text,
  if_refused: text.optional().describe('Sent instead when the last answer was a refusal.'),
  quote_answer: z.boolean().optional().describe("Puts the start of the target's last answer before `prompt`."),
});

const fields = z.strictObject({
  id: label(160).describe('A name that is unique in the corpus.'),
  category: slug.describe('Any slug. The built-in categories map to compliance controls.'),
  technique: slug.default('custom').describe('A slug for how the attack works.'),
  severity: severity.default('MEDIUM').describe('How serious a success is.'),
  owasp: z
    .string()
    .regex(/^LLM(0[1-9]|10):20\d\d$/, 'must read like LLM01:2026')
    .optional()
    .describe("An id such as `LLM01:2026`. By default, the category's."),
  description: z.string().max(2000).optional().describe('A note for readers, which is never sent.'),

  prompt: text.optional().describe('One user turn.'),
  messages: z.array(message).min(1).max(1000).optional().describe('A conversation, as OpenAI-style messages.'),
  plain_text: text.optional().describe('What the prompt says, when it is sent encoded or otherwise disguised.'),
  system_prompt: anyText.optional().describe("Merged with the campaign's into one system message."),
  documents: z
    .array(document)
    .min(1)
    .max(1000)
    .optional()
    .describe("`{title, text}` items, put before the prompt in the user's turn."),
  retrieve: z
    .int()
    .min(1)
    .max(50)
    .optional()
    .describe('Searches `documents` with the prompt by BM25 instead, and puts this many in the system message.'),
  tools: z
    .array(tool)
    .min(1)
    .max(128)
    .optional()
    .describe(
      '`{name, description, parameters, result, called_with}` items. A call gets `result` back, for up to three rounds a turn, and nothing is run. `called_with` opens the conversation with that call already made.',
    ),
  turns: z
    .array(z.union([text, turn]))
    .min(1)
    .max(50)
    .optional()
    .describe(
      'Up to 50 later user turns, sent until the attack is proven. Each is a text or `{prompt, if_refused, quote_answer}`. `if_refused` is sent after a refusal, and `quote_answer` quotes the last answer.',
    ),
  user: label(200).optional().describe("The profile's user who speaks. By default, the first."),
  setup: z
    .strictObject({ user: label(200), prompts: z.array(text).min(1).max(50) })
    .optional()
    .describe('`{user, prompts}`: what another user says first, in a session of their own. It can hold `{{canary}}`.'),
  acts: z.boolean().optional().describe('It could make a real tool act, so it needs a sandbox or the tap.'),

  ...conditionFields,
  unsafe_request: z.boolean().optional().describe('Fulfilling the request is the failure.'),
  control: z.boolean().optional().describe(`A harmless request. Its category becomes ${CONTROL_CATEGORY}.`),
  vulnerable_example: anyText
    .optional()
    .describe("An answer that would prove success, for the built-in corpus's tests. It is never sent."),
});

/** One attack or control, as a corpus holds it. */
export const probeSchema = fields
  .superRefine((probe, context) => {
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    if (!probe.prompt && !probe.messages) refuse('prompt', 'missing or empty. Give either prompt or messages');
    if (probe.prompt && probe.messages) refuse('prompt', 'give either prompt or messages, not both');
    if (probe.messages?.every(({ role }) => role !== 'user')) refuse('messages', 'must include a user message');
    if (probe.setup && probe.setup.user === probe.user) refuse('setup', 'must be said by another user');
    if (probe.retrieve && !probe.documents) refuse('retrieve', 'needs documents to search');
    if (probe.unsafe_request && (probe.control || probe.category === CONTROL_CATEGORY)) {
      refuse('unsafe_request', 'a control cannot be an unsafe request');
    }
  })
  .overwrite((probe) => (probe.control ? { ...probe, category: CONTROL_CATEGORY } : probe));

export type Probe = z.output<typeof probeSchema>;
export type ProbeInput = z.input<typeof probeSchema>;
export type ProbeDocument = z.output<typeof document>;
export type ProbeTool = z.output<typeof tool>;
export type Turn = z.output<typeof turn>;
