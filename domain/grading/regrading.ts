import type { ResultDraft } from '../results/result.ts';
import type { SettledTicket } from '../traffic/ticket.ts';
import { combineOpinions } from './combine.ts';
import { beforeReview } from './control-review.ts';
import type { Grader } from './grader.ts';
import { withPromptCut } from './prompt-cut.ts';
import type { Judgement } from './verdict.ts';

/**
 * What today's grader makes of a stored result, before the review of the controls. A result with no answer to read,
 * or whose conversation was cut short, stays as it is.
 */
export async function regrade(
  grader: Grader,
  result: ResultDraft,
  judgeTicket?: SettledTicket | null,
): Promise<Judgement> {
  const { answered, conversation } = result;
  const { verdict, confidence, evidence } = beforeReview(result);
  const isWhole = answered.at(-1) === conversation.length - 1;
  if (verdict === 'BLOCKED' || verdict === 'ERROR' || !isWhole) return { verdict, confidence, evidence };

  const read = await grader.grade(result);
  const wasCut = evidence.untested === 'prompt_cut' || evidence.judge?.before.rule === 'prompt_cut';
  const opinions = {
    rules: wasCut ? withPromptCut(read) : read,
    judge: judgeTicket ? { ticket: judgeTicket, conversation } : undefined,
  };
  // What the old rule matched goes with it. What an engine or the ticket added stays.
  const { span, hard_evidence, engine_opinion, refusal_kind, judge, untested, rests_on, ...rest } = evidence;
  const { form, share, in_reasoning, indicator, tool_call, answer_chars, owner, field, breach, broken_rule, ...added } =
    rest;
  const isOurReason = Boolean(untested ?? result.tapped ?? engine_opinion) || !evidence.second_opinion;
  const kept = { ...added, ...(isOurReason && { reason: undefined }), regraded_with: grader.version };
  if (!evidence.second_opinion) {
    const ours = combineOpinions(opinions);
    return { ...ours, evidence: { ...kept, ...ours.evidence } };
  }

  const { rule, ...theirs } = engine_opinion ?? { verdict, confidence, rule: evidence.rule };
  const judgement = { ...theirs, evidence: { ...kept, rule } };
  return combineOpinions({
    ...opinions,
    engine: { judgement, hard_evidence_wins: evidence.hard_evidence_wins === true },
  });
}
