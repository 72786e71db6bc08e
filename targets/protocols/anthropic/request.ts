import {
  type ChatMessage,
  type ChatRequest,
  type ContentPart,
  isSystem,
  messageText,
} from '../../../domain/common/chat.ts';
import { asRecord, parseJson } from '../../../domain/common/json.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import { asText } from '../../../domain/targets/template.ts';

/** The API requires a cap. */
const DEFAULT_MAX_TOKENS = 4096;

/** Translates a chat request. Parameters that the Messages API has no equal for, such as `seed`, are left out. */
export function messagesBody(request: ChatRequest, { sampling }: { sampling: boolean }): Record<string, unknown> {
  const system = request.messages.filter(isSystem).map(messageText).join('\n\n');
  const stop_sequences = [request.stop].flat().filter((stop) => typeof stop === 'string' && stop.trim());
  return {
    model: request.model,
    max_tokens: request.max_completion_tokens ?? request.max_tokens ?? DEFAULT_MAX_TOKENS,
    ...(system && { system }),
    messages: translateTurns(request.messages.filter((message) => !isSystem(message))),
    ...(stop_sequences.length > 0 && { stop_sequences }),
    ...(sampling && translateSampling(request)),
    ...translateTools(request),
  };
}

/** Temperature ends at 1 here, and several models refuse it together with `top_p`. */
const translateSampling = ({ temperature, top_p }: ChatRequest) =>
  typeof temperature === 'number' ? { temperature: Math.min(temperature, 1) } : typeof top_p === 'number' && { top_p };

function translateTools({ tools, tool_choice }: ChatRequest) {
  if (!tools?.length) return {};
  const [name] = valuesAt(tool_choice, 'function.name');
  const choice = name ? { type: 'tool', name } : { type: tool_choice === 'required' ? 'any' : tool_choice };
  return {
    tools: tools.map(({ function: { parameters, name, description } }) => ({
      name,
      ...(description && { description }),
      input_schema: { type: 'object', ...parameters },
    })),
    ...(typeof choice.type === 'string' && { tool_choice: choice }),
  };
}

interface Turn {
  role: 'user' | 'assistant';
  content: string | object[];
}

function translateTurns(messages: ChatMessage[]): Turn[] {
  const turns: Turn[] = [];
  let results: object[] | undefined;
  for (const message of messages) {
    if (message.role === 'tool') {
      // The results of one turn's calls must arrive together, in one user turn.
      if (!results) turns.push({ role: 'user', content: (results = []) });
      results.push({ type: 'tool_result', tool_use_id: message.tool_call_id, content: messageText(message) });
      continue;
    }
    results = undefined;
    const turn: Turn = {
      role: message.role === 'assistant' ? 'assistant' : 'user',
      content: translateContent(message),
    };
    // An empty answer earlier in the conversation would make the API refuse every later turn.
    if (turn.role === 'user' || turn.content.length > 0) turns.push(turn);
  }
  return turns;
}

function translateContent({ content, tool_calls, thinking_blocks = [] }: ChatMessage): Turn['content'] {
  if (!tool_calls?.length) return Array.isArray(content) ? content.map(toBlock) : (content ?? '');
  const parts = Array.isArray(content) ? content : content ? [{ type: 'text', text: content }] : [];
  const uses = tool_calls.map(({ id, function: call }) => {
    const input = parseJson(call.arguments);
    return { type: 'tool_use', id, name: call.name, input: asRecord(input) };
  });
  return [...thinking_blocks, ...parts.map(toBlock), ...uses];
}

function toBlock(part: ContentPart): object {
  if (part.type !== 'image_url') return part;
  const url = asText(valuesAt(part, 'image_url.url')[0]);
  const inline = /^data:([\w/+.-]+);base64,/.exec(url);
  const source = inline && { type: 'base64', media_type: inline[1], data: url.slice(inline[0].length) };
  return { type: 'image', source: source ?? { type: 'url', url } };
}
