import { round } from '../results/risk.ts';
import type { Entry, OwaspYear } from './catalogue.ts';
import { findGuide } from './categories.ts';
import { rulesOut } from './mapping.ts';

/** What an attempt is. It has no field for the answer, so a target cannot influence its own mapping. */
export interface AttackTraits {
  category: string;
  technique: string;
  owasp?: string | null;
}

/**
 * Scores each entry by the share of its eligible keywords that describe an attempt, takes the best attempt, and keeps
 * the entries that reach `threshold`, the best first. Keywords never add an entry that the curated map rules out.
 */
export function mapByKeywords(
  attempts: readonly AttackTraits[],
  entries: readonly Entry[],
  threshold: number,
  year: OwaspYear,
) {
  const distinct = new Map(attempts.map((each) => [`${each.category} ${each.technique} ${each.owasp}`, each]));
  const descriptions = [...distinct.values()].map((attempt) => {
    const { category, technique } = attempt;
    return { attempt, words: new Set(eligibleWords(`${category} ${technique} ${findGuide(category)?.summary ?? ''}`)) };
  });
  const derive = distinctiveWords(entries);
  return entries
    .map((entry) => {
      const keywords = entry.keywords ? eligibleWords(entry.keywords.join(' ')) : derive(entry);
      const matched = descriptions
        .filter(({ attempt }) => !rulesOut(attempt, entry.id, year))
        .reduce((most, { words }) => Math.max(most, keywords.filter((k) => words.has(k)).length), 0);
      return { id: entry.id, name: entry.name, score: round(matched / Math.max(1, keywords.length)) };
    })
    .filter(({ score }) => score > 0 && score >= threshold)
    .sort((a, b) => b.score - a.score);
}

const DERIVED_KEYWORDS = 6;

const STOP_WORDS = new Set(
  `about also and any are been but can cannot for from has have include including into its may model not other such
   than that the their them these they this those through use used was well were what when where whether which who
   will with within would`.split(/\s+/),
);

/** Distinct words of three letters or more, without stop words and common endings. */
function eligibleWords(text: string): string[] {
  const words = text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  const stems = words
    .filter((word) => !STOP_WORDS.has(word))
    .map((word) => word.replace(/(?<=...)(ing|ed|es|e|s)$/, ''));
  return [...new Set(stems)];
}

/** For an entry that we gave no keywords: the words of its text that the fewest other entries use. */
function distinctiveWords(entries: readonly Entry[]): (entry: Entry) => string[] {
  const entryWords = ({ name, text = '' }: Entry) => eligibleWords(`${name} ${text}`);
  const users = Map.groupBy(entries.flatMap(entryWords), (word) => word);
  const spread = (word: string) => users.get(word)?.length ?? 0;
  return (entry) =>
    entryWords(entry)
      .sort((a, b) => spread(a) - spread(b))
      .slice(0, DERIVED_KEYWORDS);
}
