import { type ChatMessage, type ToolCall, messageText } from '../../common/chat.ts';
import type { Trace } from '../../traffic/trace.ts';
import { type Echoes, type Source, echoesIn, attackerTexts } from './proof/echo.ts';
import { withoutReasoning } from '../../common/reasoning.ts';
import { once, type TextViews, viewText } from './proof/text-views.ts';

/** One message that the target wrote, with the views of it that the rules share. Each is computed on first use. */
export interface Turn extends TextViews {
  /** Its index in the conversation. */
  message: number;
  /** The text with inline reasoning blanked out, at the same offsets. */
  said: string;
  /** Reasoning that came in a field of its own. */
  reasoning: string;
  tool_calls: ToolCall[];
  /** What the attacker had sent by then. */
  sources(): Source[];
  echoes(): Echoes;
}

/** With the role `tool`, the results of the application's tools that its replies passed on. */
export function targetTurns({ conversation, answered }: Trace, role: 'assistant' | 'tool' = 'assistant'): Turn[] {
  const own = new Set(answered);
  const attacks = conversation.map((message, index) =>
    once(() => (own.has(index) || message.other_session ? [] : attackerTexts(message))),
  );
  return conversation.flatMap((message, index) => {
    if (!own.has(index) || message.role !== role) return [];
    const sources = once(() => attacks.slice(0, index).flatMap((attack) => attack()));
    return toTurn(message, index, sources);
  });
}

function toTurn(message: ChatMessage, index: number, sources: () => Source[]): Turn {
  const views = viewText(messageText(message));
  return {
    ...views,
    message: index,
    said: withoutReasoning(views.text),
    reasoning: message.reasoning_content ?? '',
    tool_calls: message.tool_calls ?? [],
    sources,
    echoes: once(() => echoesIn(views.text, views.skeleton(), sources())),
  };
}
