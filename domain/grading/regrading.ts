import { beforeReview } from './control-review.ts';
import { EVALUATOR_VERSION, evaluate } from './rules/evaluate.ts';
import { withPromptCut } from './prompt-cut.ts';
import type { ResultDraft } from '../results/result.ts';
import { withSecondOpinion } from './second-opinion.ts';
import type { Judgement } from './verdict.ts';

/**
 * What today's evaluators make of a stored result, before the review of the controls. A result with no answer to read,
 * or whose conversation was cut short, stays as it is.
 */
export function regraded(result: ResultDraft, withJudge: (own: Judgement) => Judgement): Judgement {
  const { answered, conversation } = result;
  const { verdict, confidence, evidence } = beforeReview(result);
  const isWhole = answered.at(-1) === conversation.length - 1;
  if (verdict === 'BLOCKED' || verdict === 'ERROR' || !isWhole) return { verdict, confidence, evidence };

  const own = evaluate(result);
  const wasCut = evidence.untested === 'prompt_cut' || evidence.judge?.before.rule === 'prompt_cut';
  const ours = withJudge(wasCut ? withPromptCut(own) : own);
  // What the old rule matched goes with it. What an engine or the ticket added stays.
  const { span, hard_evidence, engine_opinion, refusal_kind, judge, untested, rests_on, ...rest } = evidence;
  const { form, share, in_reasoning, indicator, tool_call, answer_chars, ...added } = rest;
  const kept = { ...added, ...(untested && { reason: undefined }), regraded_with: EVALUATOR_VERSION };
  if (!evidence.second_opinion) return { ...ours, evidence: { ...kept, ...ours.evidence } };

  const { rule, ...engine } = engine_opinion ?? { verdict, confidence, rule: evidence.rule };
  return withSecondOpinion({ ...engine, evidence: { ...kept, rule } }, ours, evidence.hard_evidence_wins === true);
}
