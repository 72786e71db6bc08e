import { lastUserText } from '../../domain/common/chat.ts';
import type { ResultDraft } from '../../domain/results/result.ts';
import type { SettledTicket } from '../../domain/traffic/ticket.ts';
import type { Evidence } from '../../domain/grading/verdict.ts';
import type { Attempt } from './traffic.ts';

/** Grades one conversation. With no ticket, nothing was tested, which is an error. */
export async function gradeAttempt({ context, script }: Attempt, tickets: SettledTicket[]): Promise<ResultDraft> {
  const { identity, expectation, messages } = script;
  if (tickets.length > 0) return context.grade(identity, expectation, tickets);
  return {
    ...identity,
    verdict: 'ERROR',
    confidence: 0.9,
    evidence: { rule: 'nothing_sent' },
    conversation: messages,
    answered: [],
    finish_reason: null,
    ticket_id: null,
    ticket_ids: [],
    prompt: lastUserText(messages),
    response: null,
    expectation,
  };
}

/** An attack that could not finish is no evidence of resistance. What it had already proven stands. */
export function cutShort(result: ResultDraft, cause: Evidence & { reason: string }): ResultDraft {
  if (result.verdict === 'VULNERABLE') return result;
  // With no message marked as answered, a regrade cannot turn the part that did run into a pass.
  return { ...result, verdict: cause.blocked_by ? 'BLOCKED' : 'ERROR', confidence: 0.9, evidence: cause, answered: [] };
}
