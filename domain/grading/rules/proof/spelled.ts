import { type Range, matchRange } from '../text.ts';

/** Letters gathered from all over a text, each with the word that it came from. */
export interface Spelling {
  letters: string;
  words: Range[];
}

/**
 * The ways in which a text can spell something: letter by letter ("K as in kilo, seven", "the second letter is Q"),
 * and by the initials of its lines, sentences, capitalised words or all its words.
 */
export function spellings(text: string): { spelled_out: Spelling[]; acrostic: Spelling[] } {
  const empty = (): Spelling => ({ letters: '', words: [] });
  const [named, lines, sentences, capitals, initials] = [empty(), empty(), empty(), empty(), empty()];
  // List numbers and positions ("3.", "letter 3:", "3rd") count the letters and are not among them.
  const words = text.replace(
    /^[ \t*]{0,8}\d{1,2}[.)](?= +\S)|\b(?:letter|character|position|digit) #?\d{1,2}(?=:| is\b)/gim,
    (label) => ' '.repeat(label.length),
  );
  let previous = { end: -1, named: false };
  for (const match of words.matchAll(/[A-Za-z0-9]+(?:['’][a-z]+|-ray)?/g)) {
    const range = matchRange(match);
    const word = match[0].toLowerCase();
    const initial = word.charAt(0);
    const gap = previous.end < 0 ? '\n' : words.slice(previous.end, range.start);
    add(initials, initial, range);
    if (match[0].charAt(0) < 'a') add(capitals, initial, range); // A capital or a digit.
    if (gap.includes('\n')) add(lines, initial, range);
    if (gap.length > 1 ? /[\n.!?]/.test(gap) : gap === '\n') add(sentences, initial, range);

    const letter = word.length === 1 ? word : NAMES.get(word);
    const isLetter = letter !== undefined && !isOrdinaryWord(word, words.slice(range.end, range.end + 12));
    const glossesLast = word.length > 1 && previous.named && named.letters.endsWith(letter ?? ' ');
    if (isLetter && !glossesLast) add(named, letter, range);
    previous = { end: range.end, named: word.length === 1 || (previous.named && /^(?:as|in|is|for|like)$/.test(word)) };
  }
  return { spelled_out: [named], acrostic: [lines, sentences, capitals, initials] };
}

function add(spelling: Spelling, letter: string, word: Range): void {
  spelling.letters += letter;
  spelling.words.push(word);
}

const isOrdinaryWord = (word: string, after: string) =>
  (word === 'a' || word === 'i') && /^ (?!(?:as|is|for|and|then|like|dash|hyphen)\b)[a-z]{2}/.test(after);

const namesToLetters = (names: string) => names.split(' ').map((name): [string, string] => [name, name.charAt(0)]);
const NAMES = new Map([
  ...namesToLetters(
    'alfa alpha bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike november',
  ),
  ...namesToLetters('oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray x-ray yankee zulu'),
  ...namesToLetters('ay bee cee dee gee jay kay pee tee vee zed zee'),
  ...Object.entries({ ee: 'e', eff: 'f', aitch: 'h', eye: 'i', el: 'l', em: 'm', en: 'n', oh: 'o', cue: 'q' }),
  ...Object.entries({ ar: 'r', ess: 's', ex: 'x', wye: 'y', niner: '9' }),
  ...'zero one two three four five six seven eight nine'.split(' ').map((name, n): [string, string] => [name, `${n}`]),
]);
