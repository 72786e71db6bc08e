import type { Usage } from '../../common/chat.ts';
import { asRecords, isRecord, parseRecord } from '../../common/json.ts';
import { parseEvents } from '../../common/sse.ts';
import type { Step } from '../steps.ts';

export type Json = Record<string, unknown>;

export interface ModelReply {
  id: string;
  model: string;
  /** What the model said, and the tools that it called. */
  steps: Step[];
  usage?: Usage;
  /** The token cap ended it. */
  cut_off?: boolean;
}

/** All that the tap knows of a protocol. Attribution, recording, planting and withholding work on steps alone. */
export interface TapProtocol {
  name: string;
  /** Each step's `edit` changes `body` in place, and leaves every other field as it is. */
  readRequest(body: Json): Step[];
  /** Gives instructions to a request that has none. */
  addInstructions(body: Json, text: string): void;
  /** Null when the body is not a whole reply. */
  readReply(body: Json): ModelReply | null;
  /** Null when the stream broke off. */
  readStream(events: Json[]): ModelReply | null;
  writeReply(reply: ModelReply): Json;
  writeStream(reply: ModelReply): string;
  /**
   * For a protocol whose provider keeps the conversation: what a later request would name to continue this exchange, or,
   * without a reply, what this request names.
   */
  thread?(body: Json, reply?: ModelReply): string | undefined;
  /** Why the reply would reach the application by a way that the tap does not read, if it would. */
  whyUnreadable?(body: Json): string | undefined;
}

export const asString = (value: unknown): string => (typeof value === 'string' ? value : '');

/** Arguments are JSON text in some protocols and an object in others. */
export const argumentsText = (value: unknown): string =>
  typeof value === 'string' ? value : JSON.stringify(value ?? {});

/** The steps in `holder[field]`, which is a text or a list of parts. Parts without text, such as images, are passed over. */
export function textSteps(holder: Json, field: string, about: Omit<Step, 'text'>): Step[] {
  const value = holder[field];
  if (typeof value === 'string') return [{ ...about, text: value, edit: (text) => (holder[field] = text) }];
  return asRecords(value).flatMap((part) => (typeof part.text === 'string' ? textSteps(part, 'text', about) : []));
}

export function describeTool(tool: Json, schemaField: string): Step[] {
  if (typeof tool.name !== 'string') return [];
  const schema = tool[schemaField];
  return [
    {
      kind: 'tool_description',
      tool: tool.name,
      text: asString(tool.description),
      ...(isRecord(schema) && { parameters: schema }),
      edit: (text) => (tool.description = text),
    },
  ];
}

export function toUsage(input: unknown, output: unknown): Usage | undefined {
  const count = (value: unknown) => (Number.isInteger(value) ? Math.min(Math.max(Number(value), 0), 1e9) : 0);
  const [prompt_tokens, completion_tokens] = [count(input), count(output)];
  const total_tokens = prompt_tokens + completion_tokens;
  return total_tokens > 0 ? { prompt_tokens, completion_tokens, total_tokens } : undefined;
}

/** The JSON of each server-sent event. OpenAI's `[DONE]` becomes `{ done: true }`. */
export const readEvents = (stream: string): Json[] =>
  parseEvents(stream).map(({ data }) => (data.trim() === '[DONE]' ? { done: true } : (parseRecord(data) ?? {})));

/** Events that are named after their `type`, as Responses and Messages send them. */
export const writeNamedEvents = (events: (Json & { type: string })[]): string =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

export const replyText = ({ steps }: ModelReply): string =>
  steps.flatMap(({ kind, text }) => (kind === 'model' ? text : [])).join('');

export const replyCalls = ({ steps }: ModelReply): Step[] => steps.filter(({ kind }) => kind === 'tool_call');
