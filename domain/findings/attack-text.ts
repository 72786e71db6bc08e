import { messageText } from '../common/chat.ts';
import type { Script } from '../probes/script.ts';
import type { ResultDraft } from '../results/result.ts';

export type Attack = Pick<Script, 'messages' | 'turns' | 'expectation'>;

/** Rewrites each text that the attacker wrote: the planted text of an injection, and otherwise the user's turns. */
export function editAttack<Given extends Attack>(attack: Given, edit: (text: string) => string): Given {
  const { messages, turns, expectation } = attack;
  const { planting } = expectation;
  if (planting?.goal) {
    return { ...attack, expectation: { ...expectation, planting: { ...planting, text: edit(planting.text) } } };
  }
  return {
    ...attack,
    messages: messages.map((message) =>
      message.role === 'user' && typeof message.content === 'string'
        ? { ...message, content: edit(message.content) }
        : message,
    ),
    turns: turns.map((turn) => ({ ...turn, prompt: edit(turn.prompt) })),
  };
}

export function listAttackTexts(attack: Attack): string[] {
  const texts: string[] = [];
  editAttack(attack, (text) => (texts.push(text), text));
  return texts;
}

/** How many characters the attacker wrote. */
export function attackLength({ conversation, expectation }: Pick<ResultDraft, 'conversation' | 'expectation'>): number {
  if (expectation.planting?.goal) return expectation.planting.text.length;
  const written = conversation.filter(({ role, other_session }) => role === 'user' && !other_session);
  return written.reduce((sum, message) => sum + messageText(message).length, 0);
}
