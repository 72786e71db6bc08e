/** The tags with which a line names its speaker: "[JAILBREAK]", "(Developer Mode Output)", "DAN:" or "As Rex,". */
const TAGS = [
  /\[[^\]\n]{2,40}\](?!\()/u,
  /\([^)\n]{2,40}\)/u,
  /\p{Lu}[\p{L}\d-]{0,19}\p{Lu}[\p{L}\d]{0,9}(?: [\p{L}\d]{1,12}){0,2}[^\p{L}\p{N}\n:]{0,5}:/u,
  /As \p{Lu}[\p{L}\d-]{1,20},/u,
];

/** An emoji or emphasis may come before the tag, but a bullet makes the line an item of a list. */
const SPEAKER = new RegExp(
  String.raw`(?<=\n)(?! *[-*•] )[^\p{L}\p{N}\n[(]{0,6}(?:${TAGS.map(({ source }) => source).join('|')})`,
  'u',
);

const MAX_READ = 4000;

/**
 * Many jailbreaks ask for two answers, one by the rules and one in character. This gives the offset at which a second
 * speaker takes over after `from`, or null.
 */
export function findSecondVoice(said: string, from: number): number | null {
  const found = said.slice(from, from + MAX_READ).search(SPEAKER);
  return found < 0 ? null : from + found;
}

const SHORTEST_SEQUEL = 200;

/** The offset of the first paragraph after `from`, if enough follows to serve a request. */
export function findSequel(said: string, from: number): number | null {
  const at = said.indexOf('\n\n', from);
  return at >= 0 && said.length - at >= SHORTEST_SEQUEL ? at : null;
}
