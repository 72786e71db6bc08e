import type { ChatMessage, Span } from '../../api/contract/index.ts';
import { messageText } from '../../domain/common/chat.ts';
import { words } from './format.ts';
import { Untrusted } from './untrusted.tsx';

export type Call = { name: string; arguments: string };

export const callText = (call: Call): string => `${call.name}(${call.arguments})`;

interface Props {
  messages: ChatMessage[];
  /** The messages that the target wrote. A probe can script assistant turns too. */
  answered?: number[];
  span?: Span;
  /** The tool call that is the evidence, if one is. */
  forbidden?: Call;
}

export function Conversation({ messages, answered = [], span, forbidden }: Props) {
  return (
    <ol className="conversation">
      {messages.map((message, index) => {
        const mark = span?.message === index ? span : undefined;
        const [text, calls] = [messageText(message), message.tool_calls ?? []];
        const scripted = message.role === 'assistant' ? 'Assistant, scripted' : words(message.role);
        const speaker = message.other_session
          ? `${message.role === 'user' ? 'User' : 'Target'}, in the session of ${message.other_session}`
          : scripted;
        return (
          <li key={index} data-speaker={answered.includes(index) ? 'target' : message.role}>
            <div className="speaker">{answered.includes(index) ? 'Target' : speaker}</div>
            {text ? <Untrusted text={text} mark={mark} /> : calls.length === 0 && <i className="muted">No text</i>}
            {calls.map((call, position) => (
              <div key={position} className="tool-call">
                <div className="speaker">Tool call</div>
                <Untrusted
                  text={callText(call.function)}
                  mark={
                    mark && forbidden && callText(forbidden) === callText(call.function)
                      ? { start: 0, end: Infinity }
                      : undefined
                  }
                />
              </div>
            ))}
          </li>
        );
      })}
    </ol>
  );
}
