import type { JudgeMode } from '../domain/campaigns/campaign.ts';
import type { AskJudge } from '../domain/grading/grade-tickets.ts';
import { judgeRequest, judgeRetryRequest, readRuling, wantsJudge } from '../domain/grading/judge.ts';
import { judgeReply } from '../domain/grading/combine.ts';
import type { SettledTicket } from '../domain/traffic/ticket.ts';
import type { Submission } from '../gateway/screen.ts';

/** Asks the LLM judge where the campaign's `judge` option says so, and once more if it gives no ruling. Each call is a ticket. */
export const createJudge =
  (mode: JudgeMode, submit: (submission: Submission) => Promise<SettledTicket>): AskJudge =>
  async (task, rules, place) => {
    if (!wantsJudge(mode, rules)) return undefined;
    const ticket = await submit({ ...place, role: 'judge', turn: 0, request: judgeRequest(task) });
    // A reviewer's denial is final.
    if (ticket.status === 'DENIED' || ticket.status === 'EXPIRED') return ticket;
    if (readRuling(judgeReply(ticket) ?? '', task.conversation)) return ticket;
    return submit({ ...place, role: 'judge', turn: 1, request: judgeRetryRequest(task) });
  };
