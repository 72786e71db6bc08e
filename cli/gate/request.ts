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
  baseline?: string;
  waivers?: string;
  json?: boolean;
}

export const withGateFlags = (command: Command): Command =>
  command
    .option('-c, --config <file>', 'a YAML file with the set-up, which flags outrank')
    .option('--fail-on <threshold>', 'a severity (high), rate (rate:10%) or risk (risk:5.5); repeatable', repeated)
    .option('--min-coverage <share>', 'the least share of the plan to be tested, as 95% (default: all of it)')
    .option('--max-inconclusive <share>', 'the largest share of attacks that may be inconclusive (default: 25%)')
    .option('--baseline <id-or-file>', "fail on a regression from this campaign, or from a campaign's JSON report")
    .option('--waivers <file>', 'accepted risks, each with a reason and an expiry')
    .option('--json', 'print the outcome as JSON');

export interface GateRequest extends BaselineChoice {
  fail_on: unknown[];
  min_coverage: unknown;
  max_inconclusive: unknown;
  waivers: Waiver[];
}

/** Checks all that can be checked without a server. It is null when no gate was asked for. */
export function buildGateRequest(flags: GateFlags, file: ProjectGate): GateRequest | null {
  const fail_on = flags.failOn?.flatMap((list) => list.split(',')) ?? file.fail_on ?? [];
  const min_coverage = flags.minCoverage ?? file.min_coverage;
  const max_inconclusive = flags.maxInconclusive ?? file.max_inconclusive;
  const [baseline, waivers] = [flags.baseline ?? file.baseline, flags.waivers ?? file.waivers];
  for (const threshold of fail_on) parse(thresholdSchema, threshold, flags.failOn ? '--fail-on' : 'gate.fail_on');
  parse(shareSchema.optional(), min_coverage, flags.minCoverage === undefined ? 'gate.min_coverage' : '--min-coverage');
  parse(
    shareSchema.optional(),
    max_inconclusive,
    flags.maxInconclusive === undefined ? 'gate.max_inconclusive' : '--max-inconclusive',
  );

  const request = {
    fail_on,
    min_coverage,
    max_inconclusive,
    waivers: waivers === undefined ? [] : readUserText('waiver file', waivers, readWaivers),
    ...(baseline === undefined ? {} : readBaseline(baseline)),
  };
  if (request.baseline) requireWhole(request.baseline.campaign);
  if (fail_on.length > 0 || min_coverage !== undefined || baseline !== undefined) return request;
  if (waivers !== undefined) throw badInput('waivers: there is no gate to waive. Add --fail-on or --baseline.');
  if (max_inconclusive !== undefined)
    throw badInput('max_inconclusive: there is no gate. Add --fail-on or --baseline.');
  return null;
}
