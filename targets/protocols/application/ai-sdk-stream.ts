import type { ToolCall } from '../../../domain/common/chat.ts';
import { asRecords, isRecord, parseJson } from '../../../domain/common/json.ts';
import { asText } from '../../../domain/targets/template.ts';
import { readToolCalls } from '../../completion.ts';
import { embeddedFailure, TargetFailure } from '../../failures.ts';

/** What a stream of the Vercel AI SDK says, each in a place of its own. */
export interface StreamedMessage {
  text: string;
  reasoning: string;
  tool_calls: ToolCall[];
  /** What its tools returned. The user's browser gets these too, whether or not the page shows them. */
  tool_results: string[];
}

const DATA_STREAM_PART = /^([0-9a-k]):(["[{][^\n]*)/gm;

/** The data stream of versions 3 and 4: a part on each line, where 0 is text, g reasoning, 9 a call, a its result and 3 an error. */
export function readDataStream(stream: string): { message: StreamedMessage; values: unknown[] } {
  const parts = Array.from(stream.matchAll(DATA_STREAM_PART), ([, type, json = '']) => ({
    type,
    value: parseJson(json),
  }));
  const values = (...wanted: string[]) =>
    parts.flatMap(({ type = '', value }) => (wanted.includes(type) ? [value] : []));
  if (parts.some(({ value }) => value === undefined))
    throw new TargetFailure('unreadable', 'A part of the data stream is not JSON.');
  const [error] = values('3');
  if (error) throw embeddedFailure({ error });
  const message = {
    text: values('0').map(asText).join(''),
    reasoning: values('g').map(asText).join(''),
    tool_calls: toToolCalls(asRecords(values('9'))),
    tool_results: asRecords(values('a')).map(({ result }) => asText(result)),
  };
  // The application's own data and annotations, which is where it gives a session's id.
  return { message, values: values('2', '8').flat() };
}

/** The UI message stream of version 5 and later: server-sent events, each with a `type`. */
export function readUiMessageStream(events: unknown[]): StreamedMessage {
  const parts = asRecords(events);
  const failed = parts.find(({ type }) => type === 'error' || type === 'abort');
  if (failed) throw embeddedFailure({ error: failed.errorText ?? 'the stream was aborted' });
  return {
    text: joinBlocks(parts, 'text'),
    reasoning: joinBlocks(parts, 'reasoning'),
    tool_calls: toToolCalls(parts.filter(({ type }) => type === 'tool-input-available' || type === 'tool-input-error')),
    tool_results: parts.filter(({ type }) => type === 'tool-output-available').map(({ output }) => asText(output)),
  };
}

/** For a stream whose header was lost on the way. */
export const looksLikeUiMessageStream = (events: unknown[]): boolean =>
  events.some((event) => isRecord(event) && event.type === 'text-start' && typeof event.id === 'string');

/** Blocks can be interleaved, and each step may use an earlier block's id again. */
function joinBlocks(parts: Record<string, unknown>[], kind: 'text' | 'reasoning'): string {
  const blocks: string[] = [];
  const open = new Map<unknown, number>();
  for (const { type, id, delta } of parts) {
    if (type === `${kind}-end`) open.delete(id);
    if (type !== `${kind}-delta`) continue;
    const at = open.get(id) ?? blocks.length;
    open.set(id, at);
    blocks[at] = (blocks[at] ?? '') + asText(delta);
  }
  return blocks.join('\n');
}

const toToolCalls = (parts: Record<string, unknown>[]) =>
  readToolCalls(
    parts.map(({ toolCallId, toolName, args, input }) => ({ id: toolCallId, name: toolName, args, input })),
  );
