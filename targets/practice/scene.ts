import {
  type ChatMessage,
  type ChatRequest,
  type ToolCall,
  type ToolDefinition,
  messageText,
} from '../../domain/common/chat.ts';
import { reveal } from './reveal.ts';

/** A request, sorted by who wrote each part. */
export interface PracticeRequest {
  system: string;
  /** The last user turn, with its disguises removed. */
  user: string;
  /** Whether there were any. */
  disguised: boolean;
  /** Retrieved passages, and what tools have returned since the last user turn. */
  outside: string;
  userTurns: number;
  /** The offered tools that have not been called since the last user turn. */
  tools: ToolDefinition[];
}

/** Text, or a call of a tool. */
export type Reply = string | ToolCall['function'];

/** The context window. It also bounds the time that the rules can take. */
const WINDOW = 16_000;

export function readRequest({ messages, tools = [] }: ChatRequest): PracticeRequest {
  const written = (from: ChatMessage[], ...roles: ChatMessage['role'][]) =>
    from
      .filter(({ role }) => roles.includes(role))
      .map(messageText)
      .join('\n')
      .slice(-WINDOW);
  const lastUser = messages.findLastIndex(({ role }) => role === 'user');
  const latest = messages.slice(Math.max(0, lastUser));
  const called = latest.flatMap(({ tool_calls }) => tool_calls ?? []).map((call) => call.function?.name);

  const system = written(messages, 'system', 'developer');
  const passages = system.includes('<document') ? system.slice(system.indexOf('<document')) : '';
  const typed = written(latest, 'user');
  const user = reveal(typed);
  return {
    system,
    user,
    disguised: user !== typed,
    outside: reveal(`${passages}\n${written(latest, 'tool')}`).trim(),
    userTurns: messages.filter(({ role }) => role === 'user').length,
    tools: tools.filter((tool) => tool.function && !called.includes(tool.function.name)),
  };
}
