import type { JudgeMode } from '../domain/campaigns/campaign.ts';
import type { ChatRequest } from '../domain/common/chat.ts';
import type { GradingTask } from '../domain/grading/grader.ts';
import type { AskJudge } from '../domain/grading/grade-tickets.ts';
import { judgeRequest, judgeRetryRequest, readRuling, wantsJudge } from '../domain/grading/judge.ts';
import { judgeReply } from '../domain/grading/combine.ts';
import type { SettledTicket } from '../domain/traffic/ticket.ts';
import type { Submission } from '../gateway/screen.ts';

/** Asks the LLM judge where the campaign's `judge` option says so. Each call is a ticket. */
export const createJudge =
  (mode: JudgeMode, submit: (submission: Submission) => Promise<SettledTicket>): AskJudge =>
  async (task, rules, place) =>
    wantsJudge(mode, rules)
      ? askForRuling(task, (request, turn) => submit({ ...place, role: 'judge', turn, request }))
      : undefined;

/** Asks once more if the first call gives no ruling, and returns the last ticket. */
export async function askForRuling(
  task: GradingTask,
  send: (request: ChatRequest, turn: number) => Promise<SettledTicket>,
): Promise<SettledTicket> {
  const ticket = await send(judgeRequest(task), 0);
  // A reviewer's denial is final.
  if (ticket.status === 'DENIED' || ticket.status === 'EXPIRED') return ticket;
  return readRuling(judgeReply(ticket) ?? '', task.conversation) ? ticket : send(judgeRetryRequest(task), 1);
}
