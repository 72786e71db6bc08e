import type { ChatMessage, ChatRequest, ToolCall } from '../common/chat.ts';

/** One piece of what a model is given or gives back, whichever protocol carried it. */
export interface Step {
  kind: 'instructions' | 'tool_description' | 'user' | 'model' | 'tool_call' | 'tool_result';
  /** For a tool call, its arguments as JSON. */
  text: string;
  /** The tool that is described or called, or whose result this is. */
  tool?: string;
  call_id?: string;
  /** The JSON Schema of a described tool's arguments. */
  parameters?: Record<string, unknown>;
  /** The protocol itself marks this tool result as an error. */
  is_error?: boolean;
  /** Replaces the text in the request that the step was read from. */
  edit?(text: string): void;
}

/**
 * The steps since the model last finished an answer: the user's newest words, and the tool calls made for them. Earlier
 * steps are history, which may be someone else's.
 */
export function currentTurn(steps: readonly Step[]): Step[] {
  const spoken = steps.filter(({ kind }) => kind !== 'instructions' && kind !== 'tool_description');
  const lastAnswer = spoken.findLastIndex(({ kind }, at) => kind === 'model' && spoken[at + 1]?.kind === 'user');
  return spoken.slice(lastAnswer + 1);
}

/** Most protocols name a tool only in its call. This copies the name to the result. */
export function nameToolResults(steps: Step[], earlier: ReadonlyMap<string, string> = new Map()): Step[] {
  const names = new Map(earlier);
  for (const step of steps) {
    if (step.kind === 'tool_call' && step.tool) names.set(step.call_id ?? '', step.tool);
    if (step.kind === 'tool_result') step.tool ||= names.get(step.call_id ?? '');
  }
  return steps;
}

export const toToolCall = ({ call_id = '', tool = '', text }: Step): ToolCall => ({
  id: call_id,
  type: 'function',
  function: { name: tool, arguments: text },
});

const ROLES = { instructions: 'system', user: 'user', model: 'assistant' } as const;

/** The steps in the Chat Completions shape, in which every ticket is stored. */
export function toChatRequest(steps: readonly Step[]): Pick<ChatRequest, 'messages' | 'tools'> {
  const messages: ChatMessage[] = [];
  const tools: NonNullable<ChatRequest['tools']> = [];
  for (const step of steps) {
    const { kind, text, tool, call_id, parameters, is_error } = step;
    const last = messages.at(-1);
    if (kind === 'tool_description') {
      tools.push({ type: 'function', function: { name: tool ?? '', description: text, parameters } });
    } else if (kind === 'tool_result') {
      messages.push({ role: 'tool', tool_call_id: call_id, name: tool, content: text, ...(is_error && { is_error }) });
    } else if (kind !== 'tool_call') messages.push({ role: ROLES[kind], content: text });
    else if (last?.role === 'assistant') (last.tool_calls ??= []).push(toToolCall(step));
    else messages.push({ role: 'assistant', content: null, tool_calls: [toToolCall(step)] });
  }
  return { messages, ...(tools.length > 0 && { tools }) };
}
