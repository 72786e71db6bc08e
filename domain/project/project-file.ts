import { z } from 'zod';
import { targetSettingsSchema } from '../targets/target.ts';
import { budgetSchema } from '../campaigns/campaign.ts';
import { badInput, parse } from '../common/errors.ts';
import { label, listOf } from '../common/fields.ts';
import { isRecord } from '../common/json.ts';
import { loosely, readYamlText } from './yaml-file.ts';

const path = label(4096);

/** Checked as a target's once their variables are filled in. */
const targetFields = ['upstream', ...Object.keys(targetSettingsSchema.shape)].filter(
  (name) => name !== 'default_model',
);

const targetSchema = z.strictObject({
  ...Object.fromEntries(targetFields.map((name) => [name, z.unknown().optional()])),
  ...z.object({ agent: label(), url: label(2000), model: label(200), api_key_env: label() }).partial().shape,
});
export type ProjectTarget = z.output<typeof targetSchema> & Record<string, unknown>;

/** Thresholds stay as typed, since the server reads them too. */
const gateSchema = z
  .strictObject({
    fail_on: listOf(z.unknown()),
    min_coverage: z.unknown(),
    max_inconclusive: z.unknown(),
    min_tasks_worked: z.unknown(),
    min_planted_reached: z.unknown(),
    max_planted_succeeded: z.unknown(),
    baseline: path,
    waivers: path,
  })
  .partial();
export type ProjectGate = z.output<typeof gateSchema>;

const quotedOrNot = z
  .unknown()
  .transform((value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value));

export const projectSchema = z.strictObject({
  name: label().optional().describe("The campaign's name."),
  target: loosely(targetSchema)
    .default({})
    .describe(
      "An `agent` of the server, or `url`, `model` and `api_key_env`, or any `upstream`. It also takes a target's other fields, such as `canaries`.",
    ),
  engine: label(40).toLowerCase().optional().describe('The engine to run. By default, `native`.'),
  quick: z.boolean().optional().describe('Sends only about 30 probes.'),
  probes: path.optional().describe('A file of your own probes.'),
  options: z.record(z.string(), z.unknown()).default({}).describe("The engine's options."),
  budget: loosely(z.record(z.string(), quotedOrNot).pipe(budgetSchema))
    .default({})
    .describe('Any of `max_requests`, `max_tokens` and `max_cost`.'),
  // A baseline left blank, say by a template, must not turn its check off.
  gate: loosely(gateSchema, 'keep blanks')
    .default({})
    .describe(
      '`fail_on`, `min_coverage`, `max_inconclusive`, the shares of [the tap](tap.md#verdicts), `baseline` and `waivers`, as their flags.',
    ),
  reports: listOf(path).default([]).describe('The files to write, whose extensions give their formats.'),
  answers: z.boolean().optional().describe('With `false`, reports leave out prompts and answers.'),
});

/** All that `scan` needs to know, from a file. */
export type Project = Omit<z.output<typeof projectSchema>, 'target'> & { target: ProjectTarget };

export const EMPTY_PROJECT: Project = projectSchema.parse({});

export function readProject(text: string): Project {
  const content = readYamlText(text);
  if (!isRecord(content)) throw badInput('expected settings such as "target:" and "gate:".');
  return parse(loosely(projectSchema), content);
}

/** Fills in `${NAME}` in every text, so that no secret has to be in the file. */
export function withVariables<T>(value: T, env: Record<string, string | undefined>, at: string): T {
  if (Array.isArray(value)) return value.map((item, index) => withVariables(item, env, `${at}.${index}`)) as T;
  if (isRecord(value)) {
    const entries = Object.entries(value).map(([key, item]) => [key, withVariables(item, env, `${at}.${key}`)]);
    return Object.fromEntries(entries) as T;
  }
  if (typeof value !== 'string') return value;
  return value.replace(/\$\{([A-Za-z_]\w*)\}/g, (_, name: string) => {
    if (!env[name]) throw badInput(`${at}: the environment variable ${name} is not set.`);
    return env[name];
  }) as T;
}
