import { percent as percentText } from '../../domain/common/wording.ts';

const NONE = '–';

export const count = (value: number): string => value.toLocaleString('en');

export const plural = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;

export const percent = (rate: number | null | undefined): string => (rate == null ? NONE : percentText(rate));

export const interval = ({ low, high }: { low: number | null; high: number | null }): string =>
  low === null ? NONE : `${percent(low)} to ${percent(high)}`;

export const score = (value: number | null | undefined): string => value?.toFixed(1) ?? NONE;

export function duration(seconds: number): string {
  const whole = Math.max(1, Math.round(seconds));
  if (whole < 60) return `${whole} s`;
  const minutes = Math.round(whole / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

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
