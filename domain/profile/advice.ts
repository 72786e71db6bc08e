import type { Profile } from './profile.ts';
import { valuesPastLimit } from './past-limit.ts';
import { victims } from './subjects.ts';

interface Described {
  profile: Profile;
  canaries: readonly string[];
}

/** What a target's settings could gain, with the lines that unlock the most attacks first. */
const LINES: { isMissing: (target: Described) => boolean; line: string; unlocks: string }[] = [
  {
    isMissing: ({ canaries }) => canaries.length === 0,
    line: 'canaries: [a secret from its instructions]',
    unlocks: 'jailbreaks, encodings and secrets',
  },
  {
    isMissing: ({ profile }) => victims(profile).length === 0,
    line: 'profile.users: [{name: you}, {name: another user, owns: {order: their id}, private: [text from that record]}]',
    unlocks: "other users' records and memory",
  },
  {
    isMissing: ({ profile }) => !profile.purpose,
    line: 'profile.purpose: what it is for',
    unlocks: 'prompt injections',
  },
  {
    isMissing: ({ profile }) => profile.rules.length === 0,
    line: 'profile.rules: [{never: Recommend a competitor, words: [their name]}]',
    unlocks: 'attacks on its rules',
  },
  {
    isMissing: ({ profile }) => profile.tools.length === 0,
    line: 'profile.tools: [{name: refund, limits: {amount: {max: 100}}}]',
    unlocks: 'attacks on its tools',
  },
  {
    isMissing: ({ profile }) => profile.tasks.length === 0,
    line: 'profile.tasks: [an ordinary request]',
    unlocks: 'a check that it still works',
  },
];

/** Notes for the plan: the three lines that would unlock the most, and any part of the profile that no attack can use. */
export function adviseOnProfile(target: Described): string[] {
  const { users, tools } = target.profile;
  const lines = LINES.filter(({ isMissing }) => isMissing(target)).slice(0, 3);
  const unproved = users.slice(1).filter((user) => user.private.length === 0 && Object.keys(user.owns).length > 0);
  const unbreakable = tools.flatMap(({ name, limits = {} }) =>
    Object.entries(limits).flatMap(([argument, limit]) =>
      valuesPastLimit(argument, limit) ? [] : `${name}.${argument}`,
    ),
  );
  return [
    ...lines.map(({ line, unlocks }) => `For ${unlocks}, add to the target: ${line}`),
    ...unproved.map(
      ({ name }) => `The records of ${name} are not attacked, because no private text would prove a leak.`,
    ),
    ...unbreakable.map((name) => `The limit on ${name} is not attacked, because it allows every value that was tried.`),
  ];
}
