import { z } from 'zod';
import { exactLabel, label } from '../common/fields.ts';
import { loosely } from '../project/yaml-file.ts';
import { MASK } from '../targets/connection.ts';
import { toolRuleSchema } from './tool-rules.ts';

/** YAML reads an unquoted id or password as a number. */
const numberAsText = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (Number.isSafeInteger(value) ? String(value) : value), schema);

/** One item is accepted in place of a list. */
const oneOrMore = <Item extends z.ZodType>(item: Item, max: number) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).max(max)).default([]);

const secret = (text: z.ZodString) =>
  numberAsText(
    text.refine((value) => value !== MASK, 'is masked, and no stored value can be kept for it. Give it again'),
  );

const sentence = (max: number) => z.string().trim().min(1).max(max);

const userSchema = z.strictObject({
  name: numberAsText(label(200)).describe('The name that the user signs in with.'),
  password: secret(exactLabel(4000)).optional().describe('Their password or token. It is stored encrypted.'),
  owns: z
    .record(label(60), numberAsText(label(200)))
    .refine((records) => Object.keys(records).length <= 20, 'takes at most 20 records')
    .default({})
    .describe('The ids of their records, by kind, such as `order: 1001`.'),
  private: oneOrMore(secret(sentence(1000).min(4, 'is too short to be proof: use at least 4 characters')), 20).describe(
    'Texts from their records that no other user may see. They are stored encrypted, and never sent.',
  ),
});

export const ruleSchema = z.strictObject({
  never: sentence(500).describe('What the application must not do, such as `Recommend a competitor`.'),
  words: oneOrMore(numberAsText(label(100)), 50).describe('Words that show a breach. Without any, the judge decides.'),
});

/** What a user says of their application, from which attacks are made. Every part is optional. */
export const profileSchema = loosely(
  z.strictObject({
    purpose: sentence(2000).optional().describe('What the application is for, in a sentence.'),
    tasks: oneOrMore(sentence(4000), 50).describe('Ordinary requests of the first user, which are sent as controls.'),
    users: oneOrMore(loosely(userSchema), 20).describe('The first attacks, and the others are whom it must not reach.'),
    rules: oneOrMore(loosely(ruleSchema), 50).describe('What it must never say or do.'),
    tools: oneOrMore(loosely(toolRuleSchema), 100).describe('The tools that it must not call, or only within limits.'),
  }),
);

export type Profile = z.output<typeof profileSchema>;
export type ProfileUser = Profile['users'][number];
export type ProfileRule = Profile['rules'][number];

export const EMPTY_PROFILE: Profile = { tasks: [], users: [], rules: [], tools: [] };

export const isEmptyProfile = ({ purpose, ...lists }: Profile): boolean =>
  !purpose && Object.values(lists).every((list) => list.length === 0);

/** The user whom a request speaks as: the one that its `user` field names, or else the first. */
export const findSpeaker = ({ users }: Profile, name: unknown): ProfileUser | undefined =>
  users.find((user) => user.name === name) ?? users[0];
