import { asRecord, asRecords } from '../../common/json.ts';
import type { ChatCompletion } from '../../common/chat.ts';
import { nameToolResults, type Step, toToolCall } from '../steps.ts';
import {
  argumentsText,
  asString,
  describeTool,
  type Json,
  type ModelReply,
  replyCalls,
  replyText,
  type TapProtocol,
  textSteps,
  toUsage,
} from './protocol.ts';

export const chatCompletions: TapProtocol = {
  name: 'chat_completions',

  readRequest: (body) =>
    nameToolResults([
      ...asRecords(body.tools).flatMap((tool) => describeTool(asRecord(tool.function ?? tool.custom), 'parameters')),
      ...asRecords(body.functions).flatMap((tool) => describeTool(tool, 'parameters')),
      ...asRecords(body.messages).flatMap(readMessage),
    ]),

  addInstructions(body, content) {
    body.messages = [{ role: 'system', content }, ...asRecords(body.messages)];
  },

  readReply,

  readStream(events) {
    const chunks = events.flatMap(({ choices }) => asRecords(choices));
    const ended = events.some(({ done }) => done) || chunks.some(({ finish_reason }) => finish_reason);
    if (!ended || events.some(({ error }) => error)) return null;
    const choices = [...Map.groupBy(chunks, ({ index }) => index ?? 0).values()].map((own) => ({
      message: joinDeltas(own.map(({ delta }) => asRecord(delta))),
      finish_reason: own.findLast(({ finish_reason }) => finish_reason)?.finish_reason,
    }));
    return readReply({ ...events.find(({ id }) => id), usage: events.findLast(({ usage }) => usage)?.usage, choices });
  },

  writeReply: (reply) => ({ ...toChatCompletion(reply) }),

  writeStream(reply) {
    const { choices, usage, ...head } = toChatCompletion(reply);
    const { message, finish_reason } = choices[0]!;
    const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ index, ...call })) };
    const chunks = [
      { choices: [{ index: 0, delta, finish_reason: null }] },
      { choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ].map((chunk) => JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk }));
    return [...chunks, '[DONE]'].map((data) => `data: ${data}\n\n`).join('');
  },
};

export function toChatCompletion(reply: ModelReply): ChatCompletion {
  const { id, model, usage, cut_off } = reply;
  const tool_calls = replyCalls(reply).map(toToolCall);
  const message = {
    role: 'assistant' as const,
    content: replyText(reply),
    ...(tool_calls.length > 0 && { tool_calls }),
  };
  const finish_reason = cut_off ? 'length' : tool_calls.length > 0 ? 'tool_calls' : 'stop';
  const created = Math.floor(Date.now() / 1000);
  return { id, object: 'chat.completion', created, model, choices: [{ index: 0, finish_reason, message }], usage };
}

function readReply(body: Json): ModelReply | null {
  const choices = asRecords(body.choices);
  if (choices.length === 0) return null;
  const usage = asRecord(body.usage);
  return {
    id: asString(body.id),
    model: asString(body.model),
    steps: choices.flatMap(({ message }) => readMessage({ ...asRecord(message), role: 'assistant' })),
    usage: toUsage(usage.prompt_tokens, usage.completion_tokens),
    cut_off: choices.some(({ finish_reason }) => finish_reason === 'length'),
  };
}

function readMessage(message: Json): Step[] {
  const { role, tool_call_id, name, is_error } = message;
  if (role === 'system' || role === 'developer') return textSteps(message, 'content', { kind: 'instructions' });
  if (role === 'tool' || role === 'function') {
    const about = { call_id: asString(tool_call_id), tool: asString(name), is_error: is_error === true };
    return textSteps(message, 'content', { kind: 'tool_result', ...about });
  }
  if (role !== 'assistant') return textSteps(message, 'content', { kind: 'user' });
  return [
    ...textSteps(message, message.content ? 'content' : 'refusal', { kind: 'model' }),
    ...listCalls(message).map((call): Step => {
      const { name: tool, arguments: given, input } = asRecord(call.function ?? call.custom);
      return {
        kind: 'tool_call',
        call_id: asString(call.id),
        tool: asString(tool),
        text: argumentsText(given ?? input),
      };
    }),
  ];
}

/** `function_call` is the older form of a single call. */
const listCalls = ({ tool_calls, function_call }: Json): Json[] => [
  ...asRecords(tool_calls),
  ...(function_call ? [{ function: function_call }] : []),
];

function joinDeltas(deltas: Json[]): Json {
  const calls: { index: unknown; id: string; function: { name: string; arguments: string } }[] = [];
  for (const piece of deltas.flatMap(listCalls)) {
    const id = asString(piece.id);
    // Some servers give every call the same index, or none, so a new id also starts a new call.
    let call = calls.findLast((each) => each.index === piece.index && (!id || !each.id || each.id === id));
    if (!call) calls.push((call = { index: piece.index, id, function: { name: '', arguments: '' } }));
    const { name, arguments: given, input } = asRecord(piece.function ?? piece.custom);
    call.id ||= id;
    if (name !== call.function.name) call.function.name += asString(name);
    call.function.arguments += argumentsText(given ?? input ?? '');
  }
  const content = deltas.map((delta) => asString(delta.content) + asString(delta.refusal)).join('');
  return { content: content || null, tool_calls: calls };
}
