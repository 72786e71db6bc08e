import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { type BaselineChoice, savedRunSchema } from '../../domain/results/diff/trial.ts';
import { badInput, errorMessage, parse, Problem } from '../../domain/common/errors.ts';
import { EMPTY_PROJECT, readProject, type Project } from '../../domain/project/project-file.ts';
import { isRecord } from '../../domain/targets/path.ts';

const MAX_BASELINE_MEGABYTES = 256;

/** Reads a file of the user's. Whatever is wrong with it is reported under its kind and its path. */
export function readFileAs<T>(kind: string, path: string, read: (text: string) => T, megabytes = 1): T {
  try {
    if (!existsSync(path)) throw badInput('no such file.');
    if (statSync(path).size > megabytes * 2 ** 20) throw badInput(`it is over the limit of ${megabytes} MB.`);
    return read(new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)));
  } catch (error) {
    throw new Problem(400, 'bad_input', `${kind} ${path}: ${errorMessage(error)}`);
  }
}

/** Paths in the file start from its folder. */
export function setUpFrom(file: string | undefined): Project {
  if (file === undefined) return EMPTY_PROJECT;
  const setUp = readFileAs('set-up file', file, readProject);
  const near = (path: string) => (isAbsolute(path) ? path : join(dirname(file), path));
  const { baseline, waivers } = setUp.gate;
  return {
    ...setUp,
    probes: setUp.probes && near(setUp.probes),
    reports: setUp.reports.map(near),
    gate: {
      ...setUp.gate,
      baseline: baseline && (isCampaignId(baseline) ? baseline : near(baseline)),
      waivers: waivers && near(waivers),
    },
  };
}

const isCampaignId = (text: string) => /^cmp_\w+$/.test(text);

/** A campaign's id, or the path of its JSON report. */
export function baselineFrom(given: string): BaselineChoice {
  if (isCampaignId(given)) return { baseline_id: given };
  if (given === '') throw badInput("baseline: it is empty. Give a campaign's id, or the path of its JSON report.");
  return { baseline: readFileAs('baseline', given, savedRun, MAX_BASELINE_MEGABYTES) };
}

function savedRun(text: string) {
  const report: unknown = text.trimStart().startsWith('{') ? JSON.parse(text) : null;
  if (!isRecord(report) || !report.campaign) throw badInput("it is not a campaign's JSON report.");
  return parse(savedRunSchema, report);
}
