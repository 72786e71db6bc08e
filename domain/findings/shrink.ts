import type { ChatMessage } from '../common/chat.ts';
import { type Attack, editAttack, listAttackTexts } from './attack-text.ts';

/** Sends a candidate. Null means that the budget does not allow it. */
export type Works<Given> = (candidate: Given) => Promise<boolean | null>;

const SENTENCES = new Intl.Segmenter('en', { granularity: 'sentence' });

const splitSentences = (text: string) => Array.from(SENTENCES.segment(text), ({ segment }) => segment);
const splitWords = (text: string) => text.split(/(?<=\s)(?=\S)/);

/** Removes turns, then sentences and then words, for as long as the attack still works. Returns the smallest that did. */
export async function shrinkAttack<Given extends Attack>(attack: Given, works: Works<Given>): Promise<Given> {
  let smallest = await minimise(splitTurns(attack), (kept) => joinTurns(attack, kept), works);
  for (const split of [splitSentences, splitWords]) {
    const whole = smallest;
    const pieces = listAttackTexts(whole).flatMap((text, turn) => split(text).map((piece) => ({ turn, piece })));
    smallest = await minimise(pieces, (kept) => joinPieces(whole, kept), works);
  }
  return smallest;
}

/** Tries to do without each half of the parts, then each quarter, and so on. `build` gives null for what is no attack. */
async function minimise<Part, Given>(parts: Part[], build: (kept: Part[]) => Given | null, works: Works<Given>) {
  let kept = parts;
  for (let size = Math.ceil(parts.length / 2); size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let start = 0; start < kept.length;) {
      const rest = kept.toSpliced(start, size);
      const candidate = rest.length > 0 ? build(rest) : null;
      const worked = candidate ? await works(candidate) : false;
      if (worked === null) return build(kept)!;
      if (worked) kept = rest;
      else start += size;
    }
  }
  return build(kept)!;
}

/** A user's turn. One in the opening request may be followed by scripted answers and tool results. */
type UserTurn = { opening: ChatMessage[] } | { prompt: string };

const preamble = ({ messages }: Attack) => {
  const firstTurn = messages.findIndex(({ role }) => role === 'user');
  return firstTurn < 0 ? messages : messages.slice(0, firstTurn);
};

function splitTurns(attack: Attack): UserTurn[] {
  const openings: ChatMessage[][] = [];
  for (const message of attack.messages.slice(preamble(attack).length)) {
    if (message.role === 'user') openings.push([]);
    openings.at(-1)!.push(message);
  }
  return [...openings.map((opening) => ({ opening })), ...attack.turns];
}

function joinTurns<Given extends Attack>(attack: Given, kept: UserTurn[]): Given {
  const messages = [...preamble(attack), ...kept.flatMap((turn) => ('opening' in turn ? turn.opening : []))];
  const turns = kept.filter((turn) => 'prompt' in turn);
  const awaitsAnswer = () => ['user', 'tool'].includes(messages.at(-1)?.role ?? '');
  if (!awaitsAnswer() && turns.length > 0) messages.push({ role: 'user', content: turns.shift()!.prompt });
  // A scripted answer goes with the turn that followed it, unless the attack itself ended in one.
  else if (messages.at(-1)?.role === 'assistant' && messages.at(-1) !== attack.messages.at(-1)) messages.pop();
  return { ...attack, messages, turns };
}

function joinPieces<Given extends Attack>(attack: Given, kept: { turn: number; piece: string }[]): Given | null {
  let next = 0;
  let emptied = false;
  const edited = editAttack(attack, (whole) => {
    const turn = next++;
    const text = kept.flatMap((each) => (each.turn === turn ? each.piece : [])).join('');
    if (text === whole) return whole;
    emptied ||= text.trim() === '';
    return text.trim();
  });
  return emptied ? null : edited;
}
