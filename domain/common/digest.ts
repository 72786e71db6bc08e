import { hash } from 'node:crypto';

export const sha256 = (data: string | Uint8Array): string => hash('sha256', data);

/** 128 bits that identify a list of JSON values. */
export const digest = (...parts: unknown[]): string => sha256(JSON.stringify(parts)).slice(0, 32);
