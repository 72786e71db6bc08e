import { randomBytes, randomUUID } from 'node:crypto';

let last = 0;

/** An id such as `tkt_…`. Ids sort by creation time, so they double as page cursors. */
export function newId(prefix: string): string {
  last = Math.max(Date.now() * 1000, last + 1);
  return `${prefix}_${last.toString(16).padStart(14, '0')}${randomUUID().slice(-10)}`;
}

/** A bearer secret. Only its SHA-256 is stored. */
export const newSecret = (prefix: string): string => `${prefix}${randomBytes(24).toString('base64url')}`;
