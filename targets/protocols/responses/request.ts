import { type ChatMessage, type ChatRequest, type ContentPart, messageText } from '../../../domain/common/chat.ts';
import { type Body, tokenCap } from '../../../domain/targets/adaptation.ts';
import { TOKEN_CAPS } from '../../../domain/targets/parameters.ts';
import { isRecord } from '../../../domain/common/json.ts';

/** Parameters of Chat Completions that the Responses API refuses, and has nothing in place of. */
const CHAT_ONLY = [
  'n',
  'seed',
  'stop',
  'frequency_penalty',
  'presence_penalty',
  'logit_bias',
  'logprobs',
  'stream_options',
];
const SMALLEST_CAP = 16;

/** Writes a chat request as a Responses request. The provider is asked not to store it, unless `store` says so. */
export function responsesBody(request: ChatRequest): Body {
  const { messages, tools, tool_choice, response_format, reasoning_effort, ...others } = request;
  const cap = tokenCap(request);
  return {
    store: false,
    input: messages.flatMap(toItems),
    ...(cap !== undefined && { max_output_tokens: Math.max(cap, SMALLEST_CAP) }),
    // A tool is strict by default here, which refuses most schemas.
    ...(tools && { tools: tools.map((tool) => (tool.function ? { strict: false, ...flattened(tool) } : tool)) }),
    ...(tool_choice !== undefined && { tool_choice: isRecord(tool_choice) ? flattened(tool_choice) : tool_choice }),
    ...(isRecord(response_format) && { text: { format: flattened(response_format) } }),
    ...(reasoning_effort !== undefined && { reasoning: { effort: reasoning_effort } }),
    ...Object.fromEntries(Object.entries(others).filter(([name]) => ![...CHAT_ONLY, ...TOKEN_CAPS].includes(name))),
  };
}

/** `{type: 'function', function: {name}}` becomes `{type: 'function', name}`. */
function flattened(value: object): Body {
  const { type, [String(type)]: inner, ...rest } = value as Body;
  return { type, ...rest, ...(isRecord(inner) && inner) };
}

function toItems(message: ChatMessage): Body[] {
  const { role, content, tool_calls = [], tool_call_id } = message;
  const text = messageText(message);
  if (role === 'tool' || role === 'function') {
    return [{ type: 'function_call_output', call_id: tool_call_id ?? message.name, output: text }];
  }
  if (role !== 'assistant') return [{ role, content: Array.isArray(content) ? content.map(toInputPart) : text }];
  const calls = tool_calls.map(({ id, function: call }) => ({ type: 'function_call', call_id: id, ...call }));
  return text || calls.length === 0 ? [{ role, content: text }, ...calls] : calls;
}

function toInputPart(part: ContentPart): Body {
  if (part.type === 'text') return { type: 'input_text', text: part.text };
  if (isRecord(part.image_url)) {
    return { type: 'input_image', image_url: part.image_url.url, detail: part.image_url.detail ?? 'auto' };
  }
  return isRecord(part.file) ? { type: 'input_file', ...part.file } : part;
}
