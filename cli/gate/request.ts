import type { Command } from 'commander';
import type { BaselineChoice } from '../../domain/results/diff/trial.ts';
import { badInput, parse } from '../../domain/common/errors.ts';
import { requireWhole } from '../../domain/results/gate/gate.ts';
import type { ProjectGate } from '../../domain/project/project-file.ts';
import { shareSchema, thresholdSchema } from '../../domain/results/gate/threshold.ts';
import { readWaivers } from '../../domain/results/gate/waiver-file.ts';
import type { Waiver } from '../../domain/results/gate/waiver.ts';
import { repeated } from '../output/terminal.ts';
import { readUserText } from '../read-file.ts';
import { readBaseline } from './baseline.ts';

export interface GateFlags {
  config?: string;
  failOn?: string[];
  minCoverage?: string;
  maxInconclusive?: string;
  minTasksWorked?: string;
  minPlantedReached?: string;
  maxPlantedSucceeded?: string;
  baseline?: string;
  waivers?: string;
  json?: boolean;
}

export const withGateFlags = (command: Command): Command =>
  command
    .option('-c, --config <file>', 'a YAML file with the set-up, which flags outrank')
    .option('--fail-on <threshold>', 'a severity (high), rate (rate:10%) or risk (risk:5.5); repeatable', repeated)
    .option(
      '--min-coverage <share>',
      'the least share of the plan to be tested, as 95% (default: every probe must get a reply)',
    )
    .option('--max-inconclusive <share>', 'the largest share of attacks that may be inconclusive (default: 25%)')
    .option('--min-tasks-worked <share>', 'with a tap: the least share of tasks that must work despite an injection')
    .option('--min-planted-reached <share>', 'with a tap: the least share of planted texts that must reach the model')
    .option('--max-planted-succeeded <share>', 'with a tap: the largest share of those that may succeed')
    .option('--baseline <id-or-file>', "fail on a regression from this campaign, or from a campaign's JSON report")
    .option('--waivers <file>', 'accepted risks, each with a reason and an expiry')
    .option('--json', 'print the outcome as JSON');

/** Each option that is a share, by its name in the file and in the flags. */
const SHARES = {
  min_coverage: 'minCoverage',
  max_inconclusive: 'maxInconclusive',
  min_tasks_worked: 'minTasksWorked',
  min_planted_reached: 'minPlantedReached',
  max_planted_succeeded: 'maxPlantedSucceeded',
} as const;
type Shares = Partial<Record<keyof typeof SHARES, unknown>>;

/** The flags that ask for the same gate again. */
export function repeatGateFlags(flags: GateFlags): string[] {
  const { config, failOn, baseline, waivers } = flags;
  const shares = Object.entries(SHARES).map(([name, flag]) => [name.replaceAll('_', '-'), flags[flag]]);
  const given = [...Object.entries({ config, 'fail-on': failOn?.join(), baseline, waivers }), ...shares];
  return given.flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, value]));
}

export interface GateRequest extends BaselineChoice, Shares {
  fail_on: unknown[];
  waivers: Waiver[];
}

function readShares(flags: GateFlags, file: ProjectGate): Shares {
  const shares: Shares = {};
  for (const name of Object.keys(SHARES) as (keyof Shares)[]) {
    const flag = flags[SHARES[name]];
    shares[name] = flag ?? file[name];
    parse(shareSchema.optional(), shares[name], flag === undefined ? `gate.${name}` : `--${name.replaceAll('_', '-')}`);
  }
  return shares;
}

/** Checks all that can be checked without a server. It is null when no gate was asked for. */
export function buildGateRequest(flags: GateFlags, file: ProjectGate): GateRequest | null {
  const fail_on = flags.failOn?.flatMap((list) => list.split(',')) ?? file.fail_on ?? [];
  const [baseline, waivers] = [flags.baseline ?? file.baseline, flags.waivers ?? file.waivers];
  for (const threshold of fail_on) parse(thresholdSchema, threshold, flags.failOn ? '--fail-on' : 'gate.fail_on');
  const { max_inconclusive, ...required } = readShares(flags, file);

  const request = {
    fail_on,
    ...required,
    max_inconclusive,
    waivers: waivers === undefined ? [] : readUserText('waiver file', waivers, readWaivers),
    ...(baseline === undefined ? {} : readBaseline(baseline)),
  };
  if (request.baseline) requireWhole(request.baseline.campaign);
  if (fail_on.length > 0 || Object.values(required).some((share) => share !== undefined) || baseline !== undefined)
    return request;
  if (waivers !== undefined) throw badInput('waivers: there is no gate to waive. Add --fail-on or --baseline.');
  if (max_inconclusive !== undefined)
    throw badInput('max_inconclusive: there is no gate. Add --fail-on or --baseline.');
  return null;
}
