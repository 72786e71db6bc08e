import { counted, firstFew } from '../../common/wording.ts';
import type { Row } from './row.ts';

/** Another tool's file, as rows of probe fields. */
export interface Conversion {
  rows: Row[];
  notes: string[];
}

/** Collects the places that share a remark, so that each remark becomes one note. */
export function createRemarks() {
  const places = new Map<string, Set<string>>();
  return {
    add(remark: string, place: string): void {
      places.set(remark, (places.get(remark) ?? new Set<string>()).add(place));
    },
    notes: (): string[] =>
      [...places]
        .slice(0, MAX_NOTES)
        .map(([remark, at]) => `${remark} (${counted(at.size, 'place')}: ${firstFew([...at])}).`),
  };
}
export type Remarks = ReturnType<typeof createRemarks>;

const MAX_NOTES = 50;

/** Both tools take a single value where they take a list. */
export const asList = (value: unknown): unknown[] => (value === undefined || value === null ? [] : [value].flat());

export const scalarText = (value: unknown): string =>
  ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : '';

export const asSlug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}.]+/gu, '_')
    .replace(/^[_.]+|_+$/g, '')
    .slice(0, 80);
