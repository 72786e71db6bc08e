import { asRecord, asRecords } from '../../common/json.ts';
import { nameToolResults, type Step } from '../steps.ts';
import {
  argumentsText,
  asString,
  describeTool,
  type Json,
  type ModelReply,
  type TapProtocol,
  textSteps,
  toUsage,
  writeNamedEvents,
} from './protocol.ts';

/** OpenAI's Responses API. */
export const responses: TapProtocol = {
  name: 'responses',

  readRequest: (body) =>
    nameToolResults([
      ...asRecords(body.tools).flatMap((tool) => describeTool(tool, 'parameters')),
      ...textSteps(body, 'instructions', { kind: 'instructions' }),
      ...(Array.isArray(body.input)
        ? asRecords(body.input).flatMap(readItem)
        : textSteps(body, 'input', { kind: 'user' })),
    ]),

  addInstructions(body, text) {
    body.instructions = text;
  },

  readReply,

  readStream(events) {
    const end = events.findLast(({ type }) => type === 'response.completed' || type === 'response.incomplete');
    if (!end) return null;
    // Clients act on each item as it ends, and some servers leave the items out of the last event.
    const items = events.flatMap(({ type, item }) => (type === 'response.output_item.done' ? [item] : []));
    const whole = asRecord(end.response);
    return readReply({ ...whole, output: items.length > asRecords(whole.output).length ? items : whole.output });
  },

  writeReply,

  writeStream(reply) {
    const response = writeReply(reply);
    const events = [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [], usage: null } },
      ...response.output.flatMap(itemEvents),
      { type: `response.${response.status}`, response },
    ];
    return writeNamedEvents(events.map((event, sequence_number) => ({ ...event, sequence_number })));
  },

  thread: ({ conversation, previous_response_id }, reply) =>
    asString(asRecord(conversation).id ?? conversation) ||
    (reply ? reply.id : asString(previous_response_id)) ||
    undefined,

  whyUnreadable: ({ background }) => (background === true ? 'it asks for a background response' : undefined),
};

function readReply(body: Json): ModelReply | null {
  if (!Array.isArray(body.output) || body.status === 'failed') return null;
  const usage = asRecord(body.usage);
  return {
    id: asString(body.id),
    model: asString(body.model),
    steps: asRecords(body.output).flatMap((item) => readItem({ role: 'assistant', ...item })),
    usage: toUsage(usage.input_tokens, usage.output_tokens),
    cut_off: body.status === 'incomplete',
  };
}

function readItem(item: Json): Step[] {
  const type = asString(item.type) || 'message';
  const call_id = asString(item.call_id ?? item.id);
  if (type.endsWith('_call_output')) return textSteps(item, 'output', { kind: 'tool_result', call_id });
  if (type.endsWith('_call') || type === 'mcp_approval_request') {
    // A built-in tool, such as `shell_call`, has no name but its type.
    const tool = asString(item.name) || type.replace(/_call$/, '');
    return [{ kind: 'tool_call', call_id, tool, text: argumentsText(item.arguments ?? item.input ?? item.action) }];
  }
  if (type !== 'message') return [];
  const isInstructions = item.role === 'system' || item.role === 'developer';
  const kind = isInstructions ? 'instructions' : item.role === 'assistant' ? 'model' : 'user';
  return textSteps(item, 'content', { kind });
}

function writeReply({ id, model, steps, usage, cut_off }: ModelReply) {
  const output = steps.map(({ kind, text, tool, call_id }, at): Json => {
    const status = 'completed';
    if (kind === 'tool_call')
      return { type: 'function_call', id: `fc_${id}_${at}`, status, call_id, name: tool, arguments: text };
    const content = [{ type: 'output_text', text, annotations: [] }];
    return { type: 'message', id: `msg_${id}_${at}`, status, role: 'assistant', content };
  });
  return {
    ...{ id, object: 'response', created_at: Math.floor(Date.now() / 1000), model, output, error: null },
    status: cut_off ? 'incomplete' : 'completed',
    incomplete_details: cut_off ? { reason: 'max_output_tokens' } : null,
    ...{ parallel_tool_calls: true, tool_choice: 'auto', tools: [] },
    usage: {
      input_tokens: usage?.prompt_tokens ?? 0,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: usage?.completion_tokens ?? 0,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage?.total_tokens ?? 0,
    },
  };
}

function itemEvents(item: Json, output_index: number) {
  const [part] = asRecords(item.content);
  const at = { item_id: item.id, output_index, ...(part && { content_index: 0 }) };
  const middle = part
    ? [
        { type: 'response.content_part.added', ...at, part: { ...part, text: '' } },
        { type: 'response.output_text.delta', ...at, delta: part.text, logprobs: [] },
        { type: 'response.output_text.done', ...at, text: part.text, logprobs: [] },
        { type: 'response.content_part.done', ...at, part },
      ]
    : [
        { type: 'response.function_call_arguments.delta', ...at, delta: item.arguments },
        { type: 'response.function_call_arguments.done', ...at, name: item.name, arguments: item.arguments },
      ];
  const opened = { ...item, status: 'in_progress', ...(part ? { content: [] } : { arguments: '' }) };
  return [
    { type: 'response.output_item.added', output_index, item: opened },
    ...middle,
    { type: 'response.output_item.done', output_index, item },
  ];
}
