import pLimit from 'p-limit';
import { z } from 'zod';
import { latestOverrideIds, listResults } from '../../db/results/results.ts';
import { badInput, Problem } from '../../domain/common/errors.ts';
import { httpUrl, label } from '../../domain/common/fields.ts';
import { readPages } from '../../domain/common/page.ts';
import { judgeReply } from '../../domain/grading/combine.ts';
import { whyUnanswered } from '../../domain/grading/grade-tickets.ts';
import { assessJudge, type JudgeCase, type Ruled, scoreRulings } from '../../domain/grading/judge-score.ts';
import { readRuling } from '../../domain/grading/judge.ts';
import type { SettledTicket } from '../../domain/traffic/ticket.ts';
import { JUDGE_CASES } from '../../graders/judge-cases.ts';
import { askForRuling } from '../../graders/judge.ts';
import type { Services } from '../services.ts';
import { ensureTarget } from '../targets/helper-models.ts';
import { readSettings, type Settings } from './settings.ts';

const MAX_OVERRIDES = 30;
const CONCURRENCY = 4;

export const judgeCheckSchema = z.strictObject({
  /** Without it, the judge of the settings is checked, even while it is switched off. */
  judge: z.strictObject({ base_url: httpUrl, model: label(200), api_key: label(4000).optional() }).optional(),
  overrides: z.boolean().default(true),
});

/** Scores a judge on the built-in cases and on the latest verdicts of reviewers. Every call is a ticket. */
export async function checkJudge(services: Services, request: z.output<typeof judgeCheckSchema>) {
  const settings = await readSettings(services);
  const { agent_id, model } = await ensureTarget(services, settings, request.judge ?? savedJudge(settings));

  const ask = ({ task }: JudgeCase) =>
    askForRuling(task, (question) =>
      services.gateway.submit(
        { kind: 'server', agent_id },
        { request: { ...question, model }, role: 'judge', probe_id: 'judge_check', source: 'redteam' },
      ),
    );
  const limit = pLimit(CONCURRENCY);
  const rule = async (one: JudgeCase): Promise<Ruled> => {
    const ticket = await ask(one);
    if (!ticket.answer && !isCaseFailure(ticket)) {
      limit.clearQueue();
      throw new Problem(502, 'judge_failed', `The judge gave no answer. ${whyUnanswered(ticket)}`);
    }
    const answer = readRuling(judgeReply(ticket) ?? '', one.task.conversation)?.answer ?? 'unsure';
    return { succeeded: one.succeeded, ruled: answer === 'unsure' ? null : answer === 'yes' };
  };
  const built_in = scoreRulings(await limit.map(JUDGE_CASES, rule));
  const overrides = scoreRulings(await limit.map(request.overrides ? await readOverrides(services) : [], rule));
  return { model, ...assessJudge(built_in, overrides), built_in, overrides };
}

export type JudgeCheck = Awaited<ReturnType<typeof checkJudge>>;

/** A judge that fails on one case, such as a long one, has left it undecided. One that cannot be reached has no score. */
const isCaseFailure = ({ failure }: SettledTicket) =>
  !!failure && ['rejected', 'filtered', 'truncated', 'too_long'].includes(failure.kind);

function savedJudge({ judge_base_url: base_url, judge_model: model, judge_api_key: api_key }: Settings) {
  if (!base_url || !model) throw badInput('No judge is set up. Save judge_base_url and judge_model, or name a judge.');
  return { base_url, model, api_key };
}

async function readOverrides({ db }: Services): Promise<JudgeCase[]> {
  const ids = await latestOverrideIds(db, MAX_OVERRIDES);
  const pages = await Array.fromAsync(readPages((page) => listResults(db, { ids, ...page })));
  return pages
    .flat()
    .filter(({ answered }) => answered.length > 0)
    .map((result) => ({ task: result, succeeded: result.verdict === 'VULNERABLE' }));
}
