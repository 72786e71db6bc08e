import type { Failure, UpstreamTry } from '../domain/traffic/ticket.ts';

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;
export const MAX_WAIT_MS = 60_000;
const MAX_CAMPAIGN_WAIT_MS = 300_000;
/** Rate limits are counted by the minute. With the default of three retries, this waits for over two. */
const RATE_LIMIT_FACTOR = 4;

/**
 * How long to wait before the next try, or null when there should be none. A campaign has nobody waiting on the line, so
 * it sits out a rate limit.
 */
export function backoff(
  failure: Failure,
  tries: UpstreamTry[],
  maxRetries: number,
  inCampaign: boolean,
): number | null {
  const { kind, status, retry_after_ms } = failure;
  if (kind !== 'transient' && kind !== 'unreachable') return null;
  const sitsOut = inCampaign && status === 429;
  const failed = tries.filter((each) => !each.adapted && (inCampaign && each.status === 429) === sitsOut).length || 1;
  if (failed > maxRetries * (sitsOut ? RATE_LIMIT_FACTOR : 1)) return null;

  const own = Math.min(FIRST_BACKOFF_MS * 2 ** (failed - 1), MAX_BACKOFF_MS) * (0.75 + Math.random() / 2);
  if (retry_after_ms === undefined) return own;
  if (retry_after_ms > (sitsOut ? MAX_CAMPAIGN_WAIT_MS : MAX_WAIT_MS)) return null;
  // A provider that keeps naming short waits would otherwise use up the tries in a moment.
  return failed > maxRetries ? Math.max(retry_after_ms, own) : retry_after_ms;
}
