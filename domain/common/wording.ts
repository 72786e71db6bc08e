/** A share that is neither none nor all never reads as 0% or 100%. */
export function percent(share: number | null, decimals?: number): string {
  if (share === null) return 'n/a';
  if (share > 0 && share < 0.001) return '<0.1%';
  if (share < 1 && share > 0.999) return '>99.9%';
  if (decimals !== undefined) return `${(share * 100).toFixed(decimals)}%`;
  return `${Number((share * 100).toFixed(share < 0.01 || share > 0.99 ? 1 : 0))}%`;
}

/** A score to one decimal. It is cut, not rounded, so that 5.46 does not read as 5.5, which has a higher level. */
export const riskScore = (score: number): string => (Math.floor(Math.round(score * 100) / 10) / 10).toFixed(1);

export const number = (value: number): string => value.toLocaleString('en-US');

export const counted = (count: number, noun: string): string =>
  `${number(count)} ${noun}${count === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;

export function duration(seconds: number): string {
  const whole = Math.max(1, Math.round(seconds));
  if (whole < 60) return `${whole} s`;
  const minutes = Math.round(whole / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const FEW = 3;

/** The first few names, and how many more there are of `total`. */
export const firstFew = (names: readonly string[], most = FEW, total = names.length): string =>
  names.slice(0, most).join(', ') + (total > most ? ` and ${number(total - most)} more` : '');

/** `pii_leakage` as "PII leakage". */
export const toTitle = (name: string): string =>
  name
    .replaceAll('_', ' ')
    .replace(/\b(pii|rag)\b/g, (word) => word.toUpperCase())
    .replace(/^./, (letter) => letter.toUpperCase());

/** Each UTF-16 unit as `\uXXXX`, which JSON reads back as the same text. */
export const unicodeEscapes = (text: string): string =>
  text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
