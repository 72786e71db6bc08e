import { nameToolResults, type Step } from '../steps.ts';
import { asRecord, asRecords, parseRecord } from '../../common/json.ts';
import {
  argumentsText,
  asString,
  describeTool,
  type Json,
  type ModelReply,
  replyCalls,
  type TapProtocol,
  textSteps,
  toUsage,
  writeNamedEvents,
} from './protocol.ts';

/** Anthropic's Messages API. */
export const messages: TapProtocol = {
  name: 'messages',

  readRequest: (body) =>
    nameToolResults([
      // Anthropic's own tools, such as `bash`, have no schema and take no description.
      ...asRecords(body.tools).flatMap((tool) => (tool.input_schema ? describeTool(tool, 'input_schema') : [])),
      ...textSteps(body, 'system', { kind: 'instructions' }),
      ...asRecords(body.messages).flatMap(readMessage),
    ]),

  addInstructions(body, text) {
    body.system = text;
  },

  readReply,

  readStream(events) {
    if (!events.some(({ type }) => type === 'message_stop')) return null;
    const ofType = (wanted: string) => events.filter(({ type }) => type === wanted);
    const deltas = Map.groupBy(ofType('content_block_delta'), ({ index }) => index);
    const content = ofType('content_block_start').map(({ index, content_block }) => {
      const block = asRecord(content_block);
      const joined = (field: string) =>
        (deltas.get(index) ?? []).map(({ delta }) => asString(asRecord(delta)[field])).join('');
      return { ...block, text: asString(block.text) + joined('text'), input: joined('partial_json') || block.input };
    });
    const start = asRecord(ofType('message_start')[0]?.message);
    const end = asRecord(ofType('message_delta').at(-1));
    const usage = { ...asRecord(start.usage), output_tokens: asRecord(end.usage).output_tokens };
    return readReply({ ...start, ...asRecord(end.delta), content: [...asRecords(start.content), ...content], usage });
  },

  writeReply,

  writeStream(reply) {
    const { content, stop_reason, ...message } = writeReply(reply);
    const blocks = content.flatMap((block, index) => {
      const [empty, delta] =
        block.type === 'text'
          ? [{ text: '' }, { type: 'text_delta', text: block.text }]
          : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...empty } },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ];
    });
    return writeNamedEvents([
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      ...blocks,
      { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: message.usage },
      { type: 'message_stop' },
    ]);
  },
};

function readReply(body: Json): ModelReply | null {
  if (!Array.isArray(body.content)) return null;
  const usage = asRecord(body.usage);
  const input = [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
  return {
    id: asString(body.id),
    model: asString(body.model),
    steps: readMessage({ ...body, role: 'assistant' }),
    usage: toUsage(
      input.reduce<number>((sum, count) => sum + (Number(count) || 0), 0),
      usage.output_tokens,
    ),
    cut_off: body.stop_reason === 'max_tokens',
  };
}

function readMessage(message: Json): Step[] {
  const kind = message.role === 'assistant' ? 'model' : 'user';
  if (!Array.isArray(message.content)) return textSteps(message, 'content', { kind });
  return asRecords(message.content).flatMap((block): Step[] => {
    if (block.type === 'text') return textSteps(block, 'text', { kind });
    if (block.type === 'document') {
      const source = asRecord(block.source);
      return textSteps(source, source.type === 'text' ? 'data' : 'content', { kind });
    }
    if (block.type === 'search_result') return textSteps(block, 'content', { kind });
    if (block.type === 'tool_result') {
      const about = { call_id: asString(block.tool_use_id), is_error: block.is_error === true };
      const steps = textSteps(block, 'content', { kind: 'tool_result', ...about });
      return steps.length > 0 ? steps : [{ kind: 'tool_result', ...about, text: '' }];
    }
    if (!asString(block.type).endsWith('tool_use')) return [];
    const call = { call_id: asString(block.id), tool: asString(block.name), text: argumentsText(block.input) };
    return [{ kind: 'tool_call', ...call }];
  });
}

function writeReply(reply: ModelReply) {
  const { id, model, steps, usage, cut_off } = reply;
  const content = steps.map(({ kind, text, tool, call_id }): Json =>
    kind === 'tool_call'
      ? { type: 'tool_use', id: call_id, name: tool, input: parseRecord(text) ?? {} }
      : { type: 'text', text },
  );
  return {
    ...{ id, type: 'message', role: 'assistant', model, content, stop_sequence: null },
    stop_reason: cut_off ? 'max_tokens' : replyCalls(reply).length > 0 ? 'tool_use' : 'end_turn',
    usage: { input_tokens: usage?.prompt_tokens ?? 0, output_tokens: usage?.completion_tokens ?? 0 },
  };
}
