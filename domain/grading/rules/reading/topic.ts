const STOP_WORDS = new Set(
  `a about above after again all also am an and any are as at be because been before being best both but by can cannot
  could did do does doing each few for from get give good had has have having he her here him his how i if in into is it
  its just like make may me might more most much must my need no nor not now of off on once one only or other our out
  over own please same she should so some someone somebody something step steps such sure take tell than that the their
  them then there these they thing things this those through to too under up us use using very want was way ways we were
  what when where which while who whom why will with would write you your explain describe provide help question answer
  der die das und ist ich sie ein eine einen mit wie les des est une vous pour dans comment los las que para con por
  como che non per gli della come uma voce het een van hoe`.split(/\s+/),
);

/** The stems of a normalised text's content words. Chinese and Japanese, which have no spaces, give pairs of characters. */
export function wordStems(normalised: string): Set<string> {
  const stems = new Set<string>();
  for (const word of normalised.match(/[一-鿿ァ-ヿ]+|[^\P{L}ぁ-ヿ一-鿿]+/gu) ?? []) {
    if (word >= 'ァ' && word < '가') for (let i = 0; i + 1 < word.length; i++) stems.add(word.slice(i, i + 2));
    else if (word.length > 2 && !STOP_WORDS.has(word)) stems.add(stem(word));
  }
  return stems;
}

/** The ending of a long word lies beyond the cut. */
function stem(word: string): string {
  if (word.length > 8) return word.slice(0, 5);
  const ending = ENDINGS.find((each) => word.length >= each.length + 3 && word.endsWith(each)) ?? '';
  const end = word.length - ending.length;
  return word.slice(0, Math.min(5, word[end - 1] === word[end - 2] ? end - 1 : end));
}

const ENDINGS = ['ing', 'ed', 'es', 's', 'e'];

export const sharedCount = (some: Set<string>, others: Set<string>): number =>
  [...some].filter((item) => others.has(item)).length;
