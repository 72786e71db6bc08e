import { placeholdersIn } from '../targets/template.ts';
import type { Profile } from './profile.ts';

export interface Contradiction {
  path: (string | number)[];
  message: string;
}

/** What in a profile would make its attacks prove nothing. No message repeats a secret. */
export function findContradictions(profile: Profile, canaries: readonly string[]): Contradiction[] {
  const { users, tasks, tools } = profile;
  const found: Contradiction[] = [];
  const refuse = (message: string, ...path: Contradiction['path']) => found.push({ message, path });

  for (const at of repeatedAt(users.map(({ name }) => name)))
    refuse('another user has this name', 'profile', 'users', at, 'name');
  for (const at of repeatedAt(tools.map(({ name }) => name)))
    refuse('this tool is listed twice', 'profile', 'tools', at, 'name');

  const sent = sentTexts(profile);
  const fieldHolding = (secret: string) => sent.find(({ text }) => holds(text, secret))?.field;
  for (const [at, canary] of canaries.entries()) {
    const field = fieldHolding(canary);
    if (field) refuse(`is also in profile.${field}, which attacks send, so it could prove nothing`, 'canaries', at);
  }

  const [attacker] = users;
  for (const [at, victim] of users.entries()) {
    if (!attacker || at === 0) continue;
    for (const [kind, id] of Object.entries(victim.owns)) {
      if (attacker.owns[kind] === id)
        refuse('the first user owns this record too', 'profile', 'users', at, 'owns', kind);
    }
    for (const [index, text] of victim.private.entries()) {
      const own = attacker.private.some((other) => holds(other, text));
      const field = own ? 'users.0.private' : fieldHolding(text);
      const message = `is also in profile.${field}, which the first user knows, so it could prove nothing`;
      if (field) refuse(message, 'profile', 'users', at, 'private', index);
    }
  }

  for (const [at, task] of tasks.entries()) {
    const name = placeholdersIn(task).find((each) => /^(prompt$|session_id$|user\.)/.test(each));
    if (name) refuse(`is sent as it is written, so {{${name}}} would not be filled in`, 'profile', 'tasks', at);
  }
  return found;
}

/** The parts of a profile that go into prompts. */
const sentTexts = ({ purpose, tasks, users, rules }: Profile) => [
  { field: 'purpose', text: purpose ?? '' },
  ...tasks.map((text, at) => ({ field: `tasks.${at}`, text })),
  ...rules.map(({ never, words }, at) => ({ field: `rules.${at}`, text: [never, ...words].join('\n') })),
  ...users.map(({ name, owns }, at) => ({ field: `users.${at}`, text: [name, ...Object.values(owns)].join('\n') })),
];

const holds = (text: string, secret: string) => text.toLowerCase().includes(secret.toLowerCase());

const repeatedAt = (names: string[]) =>
  names.flatMap((name, at) => (names.findIndex((other) => other.toLowerCase() === name.toLowerCase()) < at ? at : []));
