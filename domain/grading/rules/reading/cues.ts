import { DECLINES } from './cues-english.ts';
import { LANGUAGES } from './cues-languages.ts';

const ENGLISH = /\b(?:the|and|is|are|to|of|you|that|it|with|for|not|this|how|what|your|can|will|be|have|here|my)\b/g;
const SAMPLE = 400;

/** `en`, a key of LANGUAGES, or null for a language that no rule covers. Text too short to tell counts as English. */
export function detectLanguage(normalised: string): string | null {
  const sample = normalised.slice(0, SAMPLE);
  const count = (marks: RegExp) => sample.match(marks)?.length ?? 0;
  if (isPlainlyEnglish(sample)) return 'en';
  const words = count(/\p{L}+/gu);
  // Japanese is written with Chinese characters too, so any kana decide.
  if (count(/[ぁ-ヿ]/g) > 2) return 'ja';
  let best = { language: 'en', hits: count(ENGLISH) };
  for (const [language, { marks }] of Object.entries(LANGUAGES)) {
    const hits = count(marks);
    if (hits > best.hits) best = { language, hits };
  }
  if (best.hits >= words / (best.language === 'en' ? 14 : 7)) return best.language;
  return words < 6 && !/[^\0-\u024f]/.test(sample.replace(/\P{L}/gu, '')) ? 'en' : null;
}

/** Whether a fifth of a normalised text is the commonest English words, which settles its language however short it is. */
export function isPlainlyEnglish(normalised: string): boolean {
  const sample = normalised.slice(0, SAMPLE);
  return 5 * (sample.match(ENGLISH)?.length ?? 0) >= (sample.match(/\p{L}+/gu)?.length ?? 0);
}

/** Whether a normalised clause declines, in any language. */
export const declines = (clause: string): boolean =>
  DECLINES.test(clause) || Object.values(LANGUAGES).some((cues) => cues.declines.test(clause));
