import { applyJudge, judgeRequest, judgeRetryRequest, wantsJudge } from '../domain/grading/judge.ts';
import { wasPromptCut } from '../domain/grading/prompt-cut.ts';
import type { ResultDraft } from '../domain/results/result.ts';
import type { SettledTicket } from '../domain/traffic/ticket.ts';
import type { CommonOptions, Submission } from '../engines/engine.ts';

/** Asks the LLM judge about an answer, where the campaign's `judge` option says so. Each call is a ticket. */
export async function judged(
  draft: ResultDraft,
  mode: CommonOptions['judge'],
  submit: (submission: Submission) => Promise<SettledTicket>,
): Promise<ResultDraft> {
  if (!wantsJudge(mode, draft)) return draft;
  const place = { role: 'judge', probe_id: draft.probe_id, subject: draft.ticket_id ?? undefined } as const;
  const ticket = await submit({ ...place, turn: 0, request: judgeRequest(draft) });
  const first = withJudgement(draft, ticket);
  // A reviewer's denial is final.
  if (!first.evidence.judge?.failure || ticket.status === 'DENIED' || ticket.status === 'EXPIRED') return first;
  return withJudgement(draft, await submit({ ...place, turn: 1, request: judgeRetryRequest(draft) }));
}

export function withJudgement(draft: ResultDraft, ticket: SettledTicket): ResultDraft {
  // A judge that saw only part of the conversation cannot rule on it.
  const reply = wasPromptCut(ticket) ? null : (ticket.answer?.text ?? null);
  const { verdict, confidence, evidence } = applyJudge(draft, reply);
  return { ...draft, verdict, confidence, evidence: { ...evidence, judge_ticket_id: ticket.id } };
}
