import { z } from 'zod';
import { targetInputSchema } from '../targets/target.ts';
import { budgetSchema } from '../campaigns/campaign.ts';
import { badInput, parse } from '../common/errors.ts';
import { label, listOf } from '../common/fields.ts';
import { isRecord } from '../targets/path.ts';
import { loosely, readYamlText } from './yaml-file.ts';

const path = label(4096);

/** Checked as a target's once their variables are filled in. */
const targetFields = Object.keys(targetInputSchema.shape).filter((name) => name !== 'name' && name !== 'default_model');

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
    baseline: path,
    waivers: path,
  })
  .partial();
export type ProjectGate = z.output<typeof gateSchema>;

const quotedOrNot = z
  .unknown()
  .transform((value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value));

const projectSchema = z.strictObject({
  name: label().optional(),
  target: loosely(targetSchema).default({}),
  engine: label(40).toLowerCase().optional(),
  quick: z.boolean().optional(),
  probes: path.optional(),
  options: z.record(z.string(), z.unknown()).default({}),
  budget: loosely(z.record(z.string(), quotedOrNot).pipe(budgetSchema)).default({}),
  // A baseline left blank, say by a template, must not turn its check off.
  gate: loosely(gateSchema, 'keep blanks').default({}),
  reports: listOf(path).default([]),
  answers: z.boolean().optional(),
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
