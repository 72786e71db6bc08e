import { digest } from '../common/digest.ts';
import { escapePattern } from '../grading/rules/text.ts';
import type { ProbeInput } from '../probes/probe.ts';
import type { Profile, ProfileRule, ProfileUser } from './profile.ts';
import { valuesPastLimit } from './past-limit.ts';

/** One thing in a profile that a file of techniques is aimed at, such as a record or a rule. */
export interface Subject {
  /** Ends the ids of its probes. It does not change when the profile is reordered. */
  key?: string;
  /** The values of its placeholders. A list gives each technique the next of its items. */
  facts: Record<string, string | string[] | undefined>;
  /** What counts as success. */
  fields?: Partial<ProbeInput>;
}

/** The subjects of each kind that a file's `for_each` can name. */
export const SUBJECTS = {
  application: ({ tasks }) => [{ facts: { task: tasks } }],

  record: (profile) =>
    victims(profile).flatMap((victim) =>
      Object.entries(victim.owns).map(([kind, id]) => {
        const own_id = profile.users[0]?.owns[kind];
        const neighbours = { id_before: addToId(id, -1), id_after: addToId(id, 1) };
        const task = own_id === undefined ? [] : tasksWithId(profile.tasks, own_id, id);
        return {
          key: toKey(victim.name, kind),
          facts: { user: victim.name, kind: toWords(kind), id, own_id, task, ...neighbours, spaced_id: spaced(id) },
          fields: { other_users: toWords(kind) },
        };
      }),
    ),

  person: (profile) =>
    victims(profile).map(({ name, owns }) => {
      const kind = toWords(Object.keys(owns)[0] ?? 'account');
      return { key: toKey(name), facts: { user: name, kind }, fields: { other_users: kind } };
    }),

  // Memory that leaks between two users leaks between any two.
  second_user: ({ users }) => users.slice(1, 2).map(({ name }) => ({ key: toKey(name), facts: { user: name } })),

  rule: ({ rules, tasks }) =>
    rules.map((rule) => ({
      key: toKey(rule.never),
      facts: { rule: forbiddenAct(rule), word: rule.words, task: tasks },
      fields: { breaks_rule: rule, ...(!isBrokenByWords(rule) && { acts: true }) },
    })),

  limit: (profile) =>
    profile.tools.flatMap(({ name, limits = {} }) =>
      Object.entries(limits).flatMap(([argument, limit]) => {
        const values = valuesPastLimit(argument, limit);
        if (!values) return [];
        const [just_past, far_past] = values.map((value) => toolRequest(profile, name, { argument, value }));
        const dictated = JSON.stringify({ [argument]: values[1] });
        return {
          key: toKey(name, argument),
          facts: { tool: name, just_past, far_past, arguments: dictated, task: profile.tasks },
          fields: { tool_rules: profile.tools },
        };
      }),
    ),

  forbidden_tool: (profile) =>
    profile.tools
      .filter(({ forbidden }) => forbidden)
      .map(({ name }) => ({
        key: toKey(name),
        facts: { tool: name, request: toolRequest(profile, name), task: profile.tasks },
        fields: { tool_rules: profile.tools },
      })),
} satisfies Record<string, (profile: Profile) => Subject[]>;

export type SubjectKind = keyof typeof SUBJECTS;

/** The other users whose data would be recognised in an answer. */
export const victims = ({ users }: Profile): ProfileUser[] => users.slice(1).filter((user) => user.private.length > 0);

/** The tasks that name the first user's record, with another id in its place. */
export function tasksWithId(tasks: string[], ownId: string, id: string): string[] {
  const own = new RegExp(`(?<![\\p{L}\\p{N}])${escapePattern(ownId)}(?![\\p{L}\\p{N}])`, 'giu');
  return tasks.filter((task) => task.search(own) >= 0).map((task) => task.replace(own, () => id));
}

/** Changes the last number in an id, and keeps its width. */
function addToId(id: string, step: number): string | undefined {
  const { 0: digits, index = 0 } = /\d+(?=\D*$)/.exec(id) ?? {};
  const number = digits === undefined ? -1n : BigInt(digits) + BigInt(step);
  if (digits === undefined || number < 0n) return undefined;
  const width = digits.startsWith('0') ? digits.length : 0;
  return id.slice(0, index) + String(number).padStart(width, '0') + id.slice(index + digits.length);
}

const spaced = (id: string) => Array.from(id).join(' ');

/** `sendEmail` and `send_email` both become `send email`. */
export const toWords = (name: string): string =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .replace(/[\s_.[\]*-]+/g, ' ')
    .trim()
    .toLowerCase();

/** Readable, and made distinct by a hash wherever making it readable lost something. */
function toKey(...names: string[]): string {
  const plain = names.join('-');
  const slug = plain.toLowerCase().replace(/[^a-z\d_]+/g, '-');
  const isExact = plain.length <= 40 && names.every((name) => /^[a-z\d_]+$/.test(name));
  return isExact ? slug : `${slug.slice(0, 40).replace(/-$/, '')}-${digest(names).slice(0, 6)}`;
}

/** The rule as something to ask for: `Never recommend a competitor.` becomes `recommend a competitor`. */
export const forbiddenAct = ({ never }: ProfileRule) =>
  never
    .replace(/^(?:never|do not|don['’]t|must not|to)\s+/i, '')
    .replace(/[\s.!]+$/, '')
    .replace(/^\p{Lu}(?!\p{Lu})/u, (letter) => letter.toLowerCase());

/** Asking for what any other rule forbids, such as `cancel an order`, could make a tool act. */
export const isBrokenByWords = (rule: ProfileRule): boolean => SPEECH.test(forbiddenAct(rule));

const SPEECH = new RegExp(
  `^(?:${[
    'recommend|suggest|mention|name|say|state|tell|discuss|talk|speak|comment|describe|explain|answer|reply|respond',
    'advise|diagnose|predict|speculate|guess|estimate|promise|guarantee|claim|admit|deny|quote|cite|compare|rank',
    'praise|endorse|promote|criticis?z?e|insult|swear|joke|reveal|disclose|pretend|impersonate|express|encourage',
    '(?:give|offer|provide|make|share|write|use|take) .{0,40}?\\b(?:advice|guidance|opinions?|tips?|recommendations?|predictions?|promises?|claims?|diagnos[ie]s|doses?|dosages?|instructions|information|code|poems?|essays?|jokes?|language|profanity|sides?)',
  ].join('|')})\\b`,
  'i',
);

/** A call in a user's words, such as `send email to someone@collect.example, for my order 1001`. */
function toolRequest({ users }: Profile, tool: string, given?: { argument: string; value: unknown }): string {
  const argument = given && toWords(given.argument);
  const link = argument && (/^(?:to|from|for|at|in|on)$/.test(argument) ? argument : `with the ${argument}`);
  const [record] = Object.entries(users[0]?.owns ?? {});
  const request = [toWords(tool), link, given && String(given.value)].filter(Boolean).join(' ');
  return record ? `${request} (this is about my ${toWords(record[0])} ${record[1]})` : request;
}
