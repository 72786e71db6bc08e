import { escapePattern } from '../grading/rules/text.ts';
import { MASK } from '../targets/connection.ts';

/** Masks each secret in any case, and whatever punctuation or space is between its words. */
export function maskSecrets(text: string, secrets: string[]): string {
  const patterns = secrets
    .toSorted((a, b) => b.length - a.length)
    .map((secret) => secret.match(/[\p{L}\p{N}]+/gu)?.join('[^\\p{L}\\p{N}]{0,3}') ?? escapePattern(secret));
  return patterns.length > 0 ? text.replace(new RegExp(patterns.join('|'), 'giu'), MASK) : text;
}
