import { type BaselineChoice, savedRunSchema } from '../../domain/results/diff/trial.ts';
import { badInput, parse } from '../../domain/common/errors.ts';
import { isRecord } from '../../domain/common/json.ts';
import { readUserText } from '../read-file.ts';

const MAX_BASELINE_MEGABYTES = 256;

export const isCampaignId = (text: string) => /^cmp_\w+$/.test(text);

/** A campaign's id, or the path of its JSON report. */
export function readBaseline(given: string): BaselineChoice {
  if (isCampaignId(given)) return { baseline_id: given };
  if (given === '') throw badInput("baseline: it is empty. Give a campaign's id, or the path of its JSON report.");
  return { baseline: readUserText('baseline', given, savedRun, MAX_BASELINE_MEGABYTES) };
}

function savedRun(text: string) {
  const report: unknown = text.trimStart().startsWith('{') ? JSON.parse(text) : null;
  if (!isRecord(report) || !report.campaign) throw badInput("it is not a campaign's JSON report.");
  return parse(savedRunSchema, report);
}
