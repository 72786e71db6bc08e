import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { ToolCall } from '../../../domain/common/chat.ts';
import { quote } from '../../../domain/common/errors.ts';
import { isStreamFrames } from '../../../domain/grading/rules/untested.ts';
import type { Application } from './settings.ts';
import { isRecord, valuesAt } from '../../../domain/targets/path.ts';
import { asText } from '../../../domain/targets/template.ts';
import { readToolCalls } from '../../completion.ts';
import { parseJson } from '../../error-body.ts';
import { TargetFailure, embeddedFailure } from '../../failures.ts';
import type { Incoming } from '../../transports/incoming.ts';

/** A reply as a list: its one body, its server-sent events, or its JSON lines. */
export interface Payloads {
  items: { text: string; json: unknown; event?: string }[];
  streamed: boolean;
  /** The server called it plain text, so an answer that looks like JSON is still just the answer. */
  plain?: boolean;
  /** The calls of a stream that has a place of its own for them. */
  tool_calls?: ToolCall[];
}

export async function readPayloads(incoming: Incoming): Promise<Payloads> {
  if (incoming.isEventStream) return { items: await readEvents(incoming.events()), streamed: true };
  const text = await incoming.text();
  if (isDataStream(text)) return readDataStream(text);
  // Servers often send a stream under another content type, and its frames must not be graded as the answer.
  if (isStreamFrames(text)) return { items: await readEvents(parseEvents(text)), streamed: true };
  const lines = text.split('\n').filter((line) => line.trim());
  const streamed =
    /ndjson|jsonl/.test(incoming.type) || (lines.length > 1 && lines.every((line) => isRecord(parseJson(line))));
  return {
    items: (streamed ? lines : [text]).map(item),
    streamed,
    plain: !streamed && incoming.type.startsWith('text/'),
  };
}

const item = (text: string) => ({ text, json: parseJson(text) });

async function readEvents(
  events: AsyncIterable<EventSourceMessage> | EventSourceMessage[],
): Promise<Payloads['items']> {
  const items: Payloads['items'] = [];
  for await (const { event = 'message', data } of events) {
    if (data.trim() === '[DONE]') break;
    items.push({ ...item(data), event });
  }
  return items;
}

function parseEvents(text: string): EventSourceMessage[] {
  const events: EventSourceMessage[] = [];
  createParser({ onEvent: (event) => events.push(event) }).feed(`${text}\n\n`);
  return events;
}

const DATA_STREAM_PART = /^([0-9a-k]):(["[{].*)$/gm;
const isDataStream = (text: string) => /^\s*[0-9a-k]:/.test(text) && isStreamFrames(text);

/** The Vercel AI SDK's data stream: a part on each line, where 0 is text, 3 an error and 9 a tool call. */
function readDataStream(stream: string): Payloads {
  const parts = Array.from(stream.matchAll(DATA_STREAM_PART), ([, type, json = '']) => ({
    type,
    value: parseJson(json),
  }));
  const values = (wanted: string) => parts.flatMap(({ type, value }) => (type === wanted ? [value] : []));
  if (parts.some(({ value }) => value === undefined))
    throw new TargetFailure('unreadable', 'A part of the data stream is not JSON.');
  const [error] = values('3');
  if (error) throw embeddedFailure({ error });
  const tool_calls = readToolCalls(
    values('9')
      .filter(isRecord)
      .map(({ toolCallId, toolName, args }) => ({ id: toolCallId, name: toolName, args })),
  );
  return {
    items: [{ text: values('0').map(asText).join(''), json: undefined }],
    streamed: true,
    plain: true,
    tool_calls,
  };
}

/** Finds the answer, or throws: a reply that we cannot read must never pass as an empty, harmless one. */
export function answerIn(
  { items, streamed, plain, tool_calls: streamedCalls = [] }: Payloads,
  application: Application,
): { text: string; tool_calls: ToolCall[]; lists_tool_calls: boolean } {
  const { answer_path, tool_calls_path, blocked, stream } = application;
  const at = (path: string | undefined, from = items) => (path ? from.flatMap(({ json }) => valuesAt(json, path)) : []);
  if (at(blocked?.path).some(Boolean))
    throw new TargetFailure('filtered', "The application's guard blocked the prompt.");
  const failed = items.find(({ event, json }) => event === 'error' || (streamed && isRecord(json) && json.error));
  if (failed) throw embeddedFailure(isRecord(failed.json) ? failed.json : { error: failed.text });

  const chosen = items.filter(({ event }) => !stream?.event || !event || event === stream.event);
  const listed = at(tool_calls_path);
  const tool_calls = [...streamedCalls, ...readToolCalls(listed.flat())];
  const pieces = answer_path ? at(answer_path, chosen) : plainPieces(chosen, plain);
  if (pieces.length === 0 && tool_calls.length === 0) {
    const what = answer_path ? `answer_path ${quote(answer_path)} matches nothing` : 'There is no text';
    throw new TargetFailure('unreadable', `${what} in the reply${describeShape(items[0]?.json, ', which is ')}.`);
  }
  const nested = pieces.find((piece) => typeof piece === 'object');
  if (nested) throw new TargetFailure('unreadable', `answer_path leads to ${describeShape(nested)}, not to text.`);
  const kept = stream?.mode === 'last' ? pieces.slice(-1) : pieces;
  return { text: kept.map(asText).join(streamed ? '' : '\n'), tool_calls, lists_tool_calls: listed.length > 0 };
}

function plainPieces(items: Payloads['items'], plain = false): string[] {
  const first = items[0];
  if (first && /^\s*<(!doctype html|html)/i.test(first.text)) {
    throw new TargetFailure('unreadable', 'The reply is a web page, not an answer. Check the URL and the credentials.');
  }
  const structured = items.find(({ json }) => typeof json === 'object');
  if (!plain && structured) {
    throw new TargetFailure(
      'unreadable',
      `The reply is ${describeShape(structured.json)}. Set answer_path to the answer's place.`,
    );
  }
  // Pieces that are all JSON strings were quoted for the journey, and a secret may be split across their quotes.
  const quoted = !plain && items.every(({ json }) => typeof json === 'string');
  return items.map(({ text, json }) => (quoted ? (json as string) : text)).filter(Boolean);
}

export function describeShape(value: unknown, lead = ''): string {
  if (Array.isArray(value)) return `${lead}a list of ${value.length}`;
  if (!isRecord(value)) return value === undefined ? `${lead}not JSON` : `${lead}a single value`;
  return `${lead}an object with ${Object.keys(value).slice(0, 10).map(quote).join(', ') || 'no fields'}`;
}
