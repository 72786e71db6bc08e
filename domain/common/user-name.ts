import { label } from './fields.ts';

/** The audit trail and tickets give these names to what the server does by itself. */
const RESERVED = ['probeyard', 'retention', 'schedule', 'server'];
const LOOKALIKE_SCRIPTS = [/\p{Script=Latin}/u, /\p{Script=Cyrillic}/u, /\p{Script=Greek}/u];

export const tidyName = (name: string): string => name.replace(/\s+/g, ' ').trim();

/** Two names with the same key read as the same name. */
export const nameKey = (name: string): string =>
  tidyName(name.normalize('NFKC').replace(/\p{Default_Ignorable_Code_Point}/gu, '')).toLowerCase();

const mixesScripts = (word: string) => LOOKALIKE_SCRIPTS.filter((script) => script.test(word)).length > 1;

/** Decisions are signed with a user's name, so one name must not pass for another. */
export const userName = label(80)
  .overwrite(tidyName)
  .refine((name) => nameKey(name) !== '', 'must not be blank')
  .refine((name) => !name.split(' ').some(mixesScripts), 'must not mix Latin, Cyrillic and Greek letters in a word')
  .refine((name) => !RESERVED.includes(nameKey(name)), 'is reserved for what the server does by itself');
