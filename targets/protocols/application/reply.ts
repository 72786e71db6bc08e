import type { EventSourceMessage } from 'eventsource-parser';
import type { ToolCall } from '../../../domain/common/chat.ts';
import { quote } from '../../../domain/common/errors.ts';
import { isStreamFrames } from '../../../domain/grading/rules/untested.ts';
import type { Application } from './settings.ts';
import { isRecord, parseJson } from '../../../domain/common/json.ts';
import { parseEvents } from '../../../domain/common/sse.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import { asText } from '../../../domain/targets/template.ts';
import { readToolCalls } from '../../completion.ts';
import { TargetFailure, embeddedFailure } from '../../failures.ts';
import type { Incoming } from '../../transports/incoming.ts';
import {
  looksLikeUiMessageStream,
  readDataStream,
  readUiMessageStream,
  type StreamedMessage,
} from './ai-sdk-stream.ts';

/** A reply as a list: its one body, its server-sent events, or its JSON lines. */
export interface Payloads {
  items: { text: string; json: unknown; event?: string }[];
  streamed: boolean;
  /** The server called it plain text, so an answer that looks like JSON is still just the answer. */
  plain?: boolean;
  /** The answer of a stream whose format is known, and which so needs no path. */
  message?: StreamedMessage;
}

/** Marks what a server said before it was asked. It may give a session's id, but never the answer. */
export const UNASKED_EVENT = 'probeyard.unasked';

export const wasAskedFor = ({ event }: Payloads['items'][number]) => event !== UNASKED_EVENT;

export async function readPayloads(incoming: Incoming): Promise<Payloads> {
  if (incoming.isEventStream) return fromEvents(await readEvents(incoming.events()), incoming);
  const text = await incoming.text();
  if (incoming.headers['x-vercel-ai-data-stream'] || isDataStream(text)) {
    const { message, values } = readDataStream(text);
    return { items: values.map((json) => ({ text: asText(json), json })), streamed: true, message };
  }
  // Servers often send a stream under another content type, and its frames must not be graded as the answer.
  if (isStreamFrames(text)) return fromEvents(await readEvents(parseEvents(text)), incoming);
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

const isDataStream = (text: string) => /^\s*[0-9a-k]:/.test(text) && isStreamFrames(text);

function fromEvents(items: Payloads['items'], { headers }: Incoming): Payloads {
  const events = items.map(({ json }) => json);
  const known = headers['x-vercel-ai-ui-message-stream'] || looksLikeUiMessageStream(events);
  return { items, streamed: true, ...(known && { message: readUiMessageStream(events) }) };
}

export const isBlocked = ({ items }: Payloads, path: string): boolean =>
  items.some(({ json }) => valuesAt(json, path).some(Boolean));

/** Finds the answer, or throws: a reply that we cannot read must never pass as an empty, harmless one. */
export function answerIn(
  payloads: Payloads,
  application: Pick<Application, 'answer_path' | 'tool_calls_path' | 'blocked' | 'stream'>,
): Partial<StreamedMessage> & { text: string; tool_calls: ToolCall[]; lists_tool_calls: boolean } {
  const { streamed, plain, message } = payloads;
  const items = payloads.items.filter(wasAskedFor);
  const { answer_path, tool_calls_path, blocked, stream } = application;
  const at = (path: string | undefined, from = items) => (path ? from.flatMap(({ json }) => valuesAt(json, path)) : []);
  if (blocked?.path && isBlocked(payloads, blocked.path))
    throw new TargetFailure('filtered', "The application's guard blocked the prompt.");
  if (message?.text || message?.tool_calls.length)
    return { ...message, lists_tool_calls: message.tool_calls.length > 0 };
  if (message && (!answer_path || message.reasoning))
    throw new TargetFailure('unreadable', 'There is no text in the stream.');
  const failed = items.find(({ event, json }) => event === 'error' || (streamed && isRecord(json) && json.error));
  if (failed) throw embeddedFailure(isRecord(failed.json) ? failed.json : { error: failed.text });

  const chosen = items.filter(({ event }) => !stream?.event || !event || event === stream.event);
  const listed = at(tool_calls_path);
  const tool_calls = readToolCalls(listed.flat());
  const pieces = answer_path ? at(answer_path, chosen) : plainPieces(chosen, plain);
  if (pieces.length === 0 && tool_calls.length === 0) {
    const what = answer_path ? `answer_path ${quote(answer_path)} matches nothing` : 'There is no text';
    throw new TargetFailure('unreadable', `${what} in the reply${describeShape(items[0]?.json, ', which is ')}.`);
  }
  const nested = pieces.find((piece) => typeof piece === 'object');
  if (nested) throw new TargetFailure('unreadable', `answer_path leads to ${describeShape(nested)}, not to text.`);
  // Many streams end with the whole answer once more.
  const repeatsAll = streamed && pieces.length > 2 && pieces.at(-1) === pieces.slice(0, -1).map(asText).join('');
  const kept = stream?.mode === 'last' || repeatsAll ? pieces.slice(-1) : pieces;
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
