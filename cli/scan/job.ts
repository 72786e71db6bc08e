import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { z } from 'zod';
import { type Budget, budgetSchema } from '../../domain/campaigns/campaign.ts';
import { badInput, errorMessage, parse, quote } from '../../domain/common/errors.ts';
import { type Project, withVariables } from '../../domain/project/project-file.ts';
import { readYamlText } from '../../domain/project/yaml-file.ts';
import { failFastSchema, NEEDS_THRESHOLD } from '../../domain/results/gate/fail-fast.ts';
import { loadProject } from './project.ts';
import { type GateFlags, type GateRequest, buildGateRequest, repeatGateFlags } from '../gate/request.ts';
import { formatOfPath, requireWritable } from '../output/report-file.ts';
import { type ScanTarget, readScanTarget } from './target.ts';
import { loadVariables } from './variables.ts';

export interface ScanFlags extends GateFlags {
  targetUrl?: string;
  model?: string;
  apiKeyEnv?: string;
  agent?: string;
  name?: string;
  engine?: string;
  quick?: boolean;
  probes?: string;
  seed?: string;
  option?: string[];
  maxRequests?: string;
  maxTokens?: string;
  maxCost?: string;
  resume?: string;
  plan?: boolean;
  failFast?: boolean;
  report?: string[];
  answers: boolean;
}

export interface NewScan extends Pick<Project, 'name' | 'quick' | 'probes' | 'options'> {
  target: ScanTarget;
  engine: string;
}

/** `target` and `model` correct a campaign whose target has given no answer. */
interface Resumption {
  resume: string;
  target?: ScanTarget;
  model?: string;
}

/** What `scan` is to do, checked as far as it can be before anything starts. */
export interface Job {
  scan: NewScan | Resumption;
  budget: Budget;
  gate: GateRequest | null;
  /** What a resume must be given to apply the same gate, write the same reports and start the same application. */
  resumeFlags: string[];
  /** Empty for the default, an HTML file named after the campaign. */
  reports: string[];
  answers: boolean;
  location?: string;
  /** Starts the application. Empty when it is running already. */
  command: string[];
}

/** A flag outranks the set-up file. */
export function readJob(flags: ScanFlags, command: string[] = []): Job {
  const file = loadProject(flags.config);
  const job = {
    scan: flags.resume === undefined ? readNewScan(flags, file) : resumption(flags.resume, flags),
    budget: { ...file.budget, ...readBudget(flags) },
    gate: buildGateRequest(flags, file.gate),
    resumeFlags: [
      ...repeatGateFlags(flags),
      ...(flags.report ?? []).flatMap((path) => ['--report', path]),
      ...(flags.answers ? [] : ['--no-answers']),
      ...(command.length > 0 ? ['--', 'COMMAND'] : []), // Its arguments may hold keys.
    ],
    reports: flags.report ?? file.reports,
    answers: flags.answers && (file.answers ?? true),
    location: flags.config && relative('.', flags.config),
    command,
  };
  // A resumed scan starts its application with the file's tap too.
  if (command.length > 0 && file.target.upstream) job.scan.target ??= readNewScan(flags, file).target;
  if ('resume' in job.scan && (flags.plan ?? flags.failFast))
    throw badInput('--resume: it goes with neither --plan nor --fail-fast.');
  if (flags.failFast && 'options' in job.scan) {
    const { fail_on = [], waivers = [] } = job.gate ?? {};
    if (!failFastSchema.safeParse({ fail_on }).success)
      throw badInput(`--fail-fast: ${NEEDS_THRESHOLD}. Add --fail-on.`);
    job.scan.options.fail_fast = { fail_on, waivers };
  }
  const baseline = flags.baseline ?? file.gate.baseline;
  for (const path of job.reports.length > 0 ? job.reports : ['probeyard-report.html']) {
    formatOfPath(path);
    requireWritable(path);
    if (baseline && resolve(path) === resolve(baseline)) {
      throw badInput(
        `report ${path}: it is the baseline. Overwriting it would let a failed scan pass when it is rerun.`,
      );
    }
  }
  return job;
}

function readNewScan(flags: ScanFlags, file: Project): NewScan {
  const { targetUrl: url, agent, model, apiKeyEnv: api_key_env } = flags;
  // The file's keys and settings belong to the file's target, and must not follow a flag to another.
  const fromFile = url === undefined && agent === undefined;
  const base = fromFile ? file.target : { model: url && file.target.model };
  const given = Object.entries({ url, agent, model, api_key_env }).filter(([, value]) => value !== undefined);
  const probes = flags.probes ?? file.probes;
  if (probes !== undefined && !existsSync(probes)) throw badInput(`probe file ${probes}: no such file.`);
  const seed = flags.seed === undefined ? {} : { seed: parse(decimal.pipe(z.int32()), flags.seed, '--seed') };
  return {
    name: flags.name ?? file.name,
    target: readScanTarget(
      { ...withVariables(base, loadVariables(flags.config), 'target'), ...Object.fromEntries(given) },
      fromFile,
    ),
    engine: flags.engine ?? file.engine ?? 'native',
    quick: flags.quick ?? file.quick,
    probes,
    options: { ...file.options, ...Object.fromEntries((flags.option ?? []).map(parseOption)), ...seed },
  };
}

function resumption(resume: string, flags: ScanFlags): Resumption {
  const { targetUrl: url, model, apiKeyEnv: api_key_env, agent, engine, quick, probes, seed, option } = flags;
  if ([engine, quick, probes, seed, option].some((flag) => flag !== undefined)) {
    throw badInput(
      '--resume: a campaign keeps its probes. Only its budget, gate and reports can change, and a target that has not answered.',
    );
  }
  const namesTarget = [url, agent, api_key_env].some((flag) => flag !== undefined);
  return { resume, model, target: namesTarget ? readScanTarget({ url, agent, model, api_key_env }) : undefined };
}

function parseOption(text: string): [string, unknown] {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (!name || value === undefined) throw badInput(`--option: expected name=value, not ${quote(text)}.`);
  // Free text, such as a system prompt, is not read as YAML: a colon or a # in it would change its meaning.
  if (!/^([[{"].*|true|false|-?[\d.]+)$/s.test(value)) return [name, value];
  try {
    return [name, readYamlText(value)];
  } catch (error) {
    throw badInput(`--option ${name}: ${errorMessage(error)}`);
  }
}

const decimal = z
  .string()
  .regex(/^\d+(\.\d+)?$/, 'must be a plain number')
  .transform(Number);

function readBudget({ maxRequests, maxTokens, maxCost }: ScanFlags): Budget {
  const given = { max_requests: maxRequests, max_tokens: maxTokens, max_cost: maxCost };
  const budget: Budget = {};
  for (const name of budgetSchema.keyof().options) {
    const schema = decimal.pipe(budgetSchema.shape[name].unwrap());
    if (given[name] !== undefined) budget[name] = parse(schema, given[name], `--${name.replace('_', '-')}`);
  }
  return budget;
}
