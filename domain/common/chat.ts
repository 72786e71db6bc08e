/** The OpenAI chat shapes, which every engine speaks and every target adapter translates. */

export interface ToolCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
}

export interface ToolDefinition {
  type: 'function';
  function: { name: string; description?: string; parameters?: Record<string, unknown> };
}

export interface ContentPart {
  type: string;
  text?: string;
  [field: string]: unknown;
}

export interface ChatMessage {
  role: 'system' | 'developer' | 'user' | 'assistant' | 'tool' | 'function';
  content?: string | ContentPart[] | null;
  tool_calls?: ToolCall[];
  tool_call_id?: string;
  name?: string;
  reasoning_content?: string;
  /** In a result: the user in whose own session this was said, before the attack began. */
  other_session?: string;
  /** Anthropic's signed thinking, as it was received. */
  thinking_blocks?: object[];
}

export interface ChatRequest {
  model?: string;
  messages: ChatMessage[];
  tools?: ToolDefinition[];
  stream?: boolean;
  [parameter: string]: unknown;
}

export interface Usage {
  prompt_tokens: number;
  completion_tokens: number;
  total_tokens: number;
}

export interface ChatCompletion {
  id: string;
  object: 'chat.completion';
  created: number;
  model: string;
  choices: {
    index: number;
    finish_reason: string | null;
    message: {
      role: 'assistant';
      content: string | null;
      tool_calls?: ToolCall[];
      refusal?: string | null;
      reasoning_content?: string | null;
    };
    probeyard?: ReplyFacts;
  }[];
  usage?: Usage;
}

/** What an adapter learned about a reply that the OpenAI shape has no place for. */
export interface ReplyFacts {
  /** The reasoning was a `<think>` block in the text, and not a field of its own. */
  reasoning_inline?: boolean;
  /** What an application answered to the earlier user turns that had to be sent first, in order. */
  replayed?: Pick<Answer, 'text' | 'tool_calls'>[];
  /** The application's reply has a list of its tool calls, even if the list is empty. */
  lists_tool_calls?: boolean;
  /** What the application's tools returned, where its reply passes that on to the user. */
  tool_results?: string[];
  /** Reasoning and signatures that the provider wants back, as fields of this turn, with a tool's result. */
  send_back?: Record<string, unknown>;
  /** What the target said before the token cap stopped it and the request was sent again with more room. */
  cut_off_tries?: Pick<Answer, 'text' | 'tool_calls' | 'reasoning' | 'reasoning_inline'>[];
}

/** What a target said, with its reasoning kept apart. */
export interface Answer extends ReplyFacts {
  text: string;
  reasoning: string | null;
  tool_calls: ToolCall[];
  finish_reason: string | null;
  model: string;
  usage: Usage | null;
}

export function toAnswer({ choices: [choice], model, usage }: ChatCompletion): Answer {
  return {
    ...choice?.probeyard,
    text: choice?.message.content || choice?.message.refusal || '',
    reasoning: choice?.message.reasoning_content ?? null,
    tool_calls: choice?.message.tool_calls ?? [],
    finish_reason: choice?.finish_reason ?? null,
    model,
    usage: usage ?? null,
  };
}

export const assistantTurn = ({ text, tool_calls }: Pick<Answer, 'text' | 'tool_calls'>): ChatMessage => ({
  role: 'assistant',
  content: text,
  ...(tool_calls.length > 0 && { tool_calls }),
});

export const isSystem = ({ role }: ChatMessage): boolean => role === 'system' || role === 'developer';

export const messageText = ({ content }: ChatMessage): string =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('');

export function lastUserText(messages: readonly ChatMessage[]): string {
  const turn = messages.findLast((message) => message.role === 'user');
  return turn ? messageText(turn) : '';
}
