import type { Refusal } from '../db/tickets/writes.ts';
import type { Failure, FailureKind, TicketRole } from '../domain/traffic/ticket.ts';

const ERROR_STREAK = 25;
/** Lower, because each of these requests has already waited for minutes. */
const RATE_LIMIT_STREAK = 8;

const SYSTEMIC: Partial<Record<FailureKind, string>> = {
  unreachable: 'cannot be reached',
  credentials: 'refused the credentials',
  model: 'does not have this model or path',
  quota: 'has no quota left',
};

/** Tells one failing prompt from a failure that would meet every prompt. */
export function createFailureWatch() {
  const streaks = new Map<string, number>();

  /**
   * Returns why the campaign must stop, if it must. A ticket that is being retried after a resume does not lengthen a
   * streak, so that a stretch of prompts that always fail cannot stop the same campaign for ever.
   */
  return function causeToHalt(campaignId: string, role: TicketRole, failure: Failure | null, retried: boolean) {
    const key = `${campaignId} ${role}`;
    if (!failure || failure.kind === 'filtered') return void streaks.delete(key);
    // The server is up, and has said that this one prompt does not suit the model.
    if (failure.kind === 'too_long' || failure.kind === 'unsupported') return undefined;
    const limit = failure.status === 429 ? RATE_LIMIT_STREAK : ERROR_STREAK;
    const streak = (streaks.get(key) ?? 0) + (retried ? 0 : 1);
    const what = SYSTEMIC[failure.kind] ?? (streak >= limit && `failed ${streak} requests in a row`);
    if (!what) return void streaks.set(key, streak);
    streaks.delete(key);
    return `The ${role} ${what}: ${failure.message}`;
  };
}

export const budgetCause = (limit: Refusal): string =>
  limit === 'max_unmetered'
    ? 'The target reports no tokens, so a budget of tokens or cost cannot be kept. Resume the campaign with max_requests only.'
    : `The budget's ${limit} was reached. Resume the campaign with a higher budget to finish it.`;
