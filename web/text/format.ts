import { percent as percentText, riskScore } from '../../domain/common/wording.ts';

const NONE = '–';

export { counted as plural, duration, number as count } from '../../domain/common/wording.ts';

export const percent = (rate: number | null | undefined): string => (rate == null ? NONE : percentText(rate));

export const interval = ({ low, high }: { low: number | null; high: number | null }): string =>
  low === null ? NONE : `${percent(low)} to ${percent(high)}`;

export const score = (value: number | null | undefined): string => (value == null ? NONE : riskScore(value));

export const moment = (at: string | null | undefined): string =>
  at ? new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' }) : NONE;

const ACRONYMS = /\b(api|ca|http|id|llm|owasp|pii|rag|tls|ttl|url)\b/g;

/** `pii_leakage` as "PII leakage". */
export function words(name: string): string {
  const text = name
    .toLowerCase()
    .replaceAll('_', ' ')
    .replace(ACRONYMS, (word) => word.toUpperCase());
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export const json = (value: unknown): string => JSON.stringify(value, null, 2) ?? '';
