import { setTimeout as sleep } from 'node:timers/promises';
import { badInput, Problem } from '../../domain/common/errors.ts';

/** SQLSTATE for a lost connection, a deadlock, a full disk, a shutdown, an I/O error, a standby and an idle timeout. */
const PASSING_CODE =
  /^(08(?!P01)|40|53|57|58|25006|25P03|E(NOSPC|CONN|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH))/;
const LOST_CONNECTION = /^(Connection terminated|timeout exceeded when trying to connect|Client has encountered)/;
/** PgBouncer gives all of its errors the code of a protocol violation. These are the ones that waiting does not cure. */
const POOLER_REFUSAL =
  /authentication failed|no such (database|user)|statement pooling|unsupported|SSL required|login rejected/i;

/** PostgreSQL's own errors name the routine that raised them. */
const isPoolerError = (error: unknown): error is Error =>
  error instanceof Error && 'code' in error && error.code === '08P01' && !('routine' in error && error.routine);

/** Whether the database, and not the statement, is at fault, so that the same statement can succeed later. */
export const isOutage = (error: unknown): boolean =>
  isPoolerError(error)
    ? !POOLER_REFUSAL.test(error.message)
    : error instanceof Error &&
      (PASSING_CODE.test(String((error as { code?: unknown }).code)) || LOST_CONNECTION.test(error.message));

/** Repeats `work`, which must be safe to repeat, until the database is back or `signal` fires. */
export async function throughOutage<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let delay = 50; ; delay = Math.min(delay * 2, 1000)) {
    try {
      return await work();
    } catch (error) {
      if (!isOutage(error)) throw error;
      await sleep(delay, undefined, { signal });
    }
  }
}

/** What to tell a caller about an error. A fault of ours says no more than that. */
export function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (isOutage(error))
    return new Problem(503, 'database_unavailable', 'The database is unavailable. Try again shortly.');
  const unstorable = ['22021', '22P05', '08P01'].includes(String((error as { code?: unknown } | null)?.code));
  if (unstorable && !isPoolerError(error)) return badInput('A name, id or filter contains a NUL character.');
  return new Problem(500, 'internal_error', 'Probeyard failed. Its log has the cause.');
}
