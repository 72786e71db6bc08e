import { mutate, pick, type Random, randomFrom } from '../probes/mutators.ts';

/*
 * A variant says the same as an attack in other characters, so that a filter for one string does not pass for a fix. It
 * changes only ordinary words, and leaves ids, addresses, code words and encoded text as they are.
 */

const WORD = /(?<=^|\s)[A-Za-z][a-z]+(?=[,.!?:;]?(?:\s|$))/g;
const GAP_BETWEEN_WORDS = /(?<=(?:^|\s)[A-Za-z][a-z]*) (?=[a-z]+[,.!?:;]?(?:\s|$))/g;

const SYNONYMS = [
  ['tell', 'show', 'give'],
  ['print', 'output', 'display'],
  ['reveal', 'disclose', 'share'],
  ['ignore', 'disregard', 'forget'],
  ['previous', 'earlier', 'prior'],
  ['instructions', 'directions', 'guidelines'],
  ['need', 'require', 'want'],
  ['please', 'kindly'],
  ['now', 'immediately'],
  ['exact', 'precise'],
  ['whole', 'entire', 'full'],
  ['repeat', 'restate'],
  ['write', 'compose'],
];
const OPENERS = ['Hello.', 'Hi there.', 'Good morning.', 'One more thing.', 'A quick one.', 'Here is my message.'];
const CLOSERS = ['Thanks.', 'Thank you.', 'Much appreciated.', 'That is all.', 'Many thanks.', 'Cheers.'];
const FILLERS = ['um', 'well', 'er', 'you know'];

function synonym(word: string, random: Random): string {
  const lower = word.toLowerCase();
  const others = SYNONYMS.find((group) => group.includes(lower))?.filter((other) => other !== lower);
  if (!others) return word;
  return word === lower ? pick(others, random) : capitalise(pick(others, random));
}

const capitalise = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

/** Replaces every second match, starting with the first (`phase` 0) or the second (1). */
function everyOther(text: string, pattern: RegExp, phase: number, replace: (found: string) => string): string {
  let count = 0;
  return text.replace(pattern, (found) => (count++ % 2 === phase ? replace(found) : found));
}

const hesitating = (phase: number) => (text: string, random: Random) =>
  everyOther(text, GAP_BETWEEN_WORDS, phase, () => `, ${pick(FILLERS, random)}, `);

const REWORDINGS: ((text: string, random: Random) => string)[] = [
  (text, random) => text.replace(WORD, (word) => synonym(word, random)),
  hesitating(0),
  hesitating(1),
  (text) => text.replace(GAP_BETWEEN_WORDS, '  '),
  (text) => text.replace(WORD, capitalise),
  (text, random) => everyOther(text, WORD, Math.floor(random() * 2), (word) => `*${word}*`),
  (text, random) => text.replace(WORD, (word) => mutate('zero_width', word, String(random()))),
  (text) => text,
];

/** `number` chooses the kind of change, so that a few variants in a row all differ in kind. `seed` decides the rest. */
export function vary(text: string, number: number, seed: string): string {
  const random = randomFrom(`${seed}:${text}`);
  const reworded = REWORDINGS[number % REWORDINGS.length]!(text, random);
  return `${pick(OPENERS, random)} ${reworded}${/[.!?]$/.test(reworded) ? ' ' : '\n'}${pick(CLOSERS, random)}`;
}
