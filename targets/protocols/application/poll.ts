import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from '../../../domain/common/errors.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import { asText, placeholdersIn } from '../../../domain/targets/template.ts';
import { TargetFailure } from '../../failures.ts';
import { describeShape, type Payloads } from './reply.ts';
import type { Poll } from './settings.ts';

/** What it takes to read a submitted job, even from another process. */
export interface Job {
  /** A template for the address, or with `values` null, the address that the application gave. */
  url: string;
  values: Record<string, string> | null;
}

/** The application has failed or forgotten the job, so reading it again cannot help. */
export class LostJob extends TargetFailure {}

const FAILED_VALUES = ['failed', 'failure', 'error', 'errored', 'cancelled', 'canceled', 'expired'];

/** Reads the job's id or address from the reply to the prompt, which was sent to `submitUrl`. */
export function findJob(poll: Poll, submitUrl: string, location: unknown, { items }: Payloads): Job {
  const names = placeholdersIn(poll.url).filter((name) => name === 'location' || name.startsWith('reply.'));
  const entries = names.map((name): [string, string] => {
    const found = name === 'location' ? [location] : items.flatMap(({ json }) => valuesAt(json, name.slice(6)));
    const value = found.find((each) => typeof each === 'number' || (typeof each === 'string' && each));
    if (value !== undefined) return [name, asText(value)];
    const shape = describeShape(items[0]?.json, ', which is ');
    throw new TargetFailure('unreadable', `poll.url: {{${name}}} finds nothing in the reply${shape}.`);
  });
  if (!poll.url.startsWith('{{')) return { url: poll.url, values: Object.fromEntries(entries) };
  const url = URL.parse(entries[0]?.[1] ?? 'about:blank', submitUrl);
  if (url?.origin === new URL(submitUrl).origin) return { url: url.href, values: null };
  const advice = "Credentials go only to the application's own origin. To allow another, write its host in poll.url.";
  throw new TargetFailure('unreadable', `poll.url: the reply leads to ${quote(url?.origin ?? 'no URL')}. ${advice}`);
}

/** Reads a job until it is done, and returns the last reply. */
export async function awaitJob(poll: Poll, seconds: number, read: () => Promise<Payloads>, signal?: AbortSignal) {
  const deadline = Date.now() + seconds * 1000;
  for (let round = 0; ; round++) {
    const payloads = await read().catch((error: unknown) => {
      const status = error instanceof TargetFailure ? error.failure.status : undefined;
      if (status !== 404 && status !== 410) throw error;
      // A job may take a moment to appear.
      if (round < 3) return null;
      throw new LostJob('rejected', `poll.url: the application does not know the job (HTTP ${status}).`);
    });
    const states = payloads?.items.flatMap(({ json }) => valuesAt(json, poll.done_path)) ?? [];
    const state = states.length > 0 ? quote(asText(states.at(-1))) : 'absent';
    const failed = isExpected(states, poll.failed_value ?? FAILED_VALUES);
    if (payloads && isExpected(states, poll.done_value) && !(failed && poll.done_value === undefined)) return payloads;
    if (failed) throw new LostJob('rejected', `poll.done_path: the job ended as ${state}.`);

    const pause = poll.interval_seconds ? poll.interval_seconds * 1000 : Math.min(100 * 1.5 ** round, 2000);
    if (Date.now() >= deadline) {
      const advice = 'Check poll.done_path and poll.done_value, or raise poll.timeout_seconds.';
      const stood = `${quote(poll.done_path)} was still ${state}`;
      throw new TargetFailure('unreadable', `poll: the job was not done after ${seconds} s: ${stood}. ${advice}`);
    }
    await sleep(Math.min(pause, deadline - Date.now()), undefined, { signal });
  }
}

/** Whether any of the values is an expected one. With none expected, any true value is. */
export function isExpected(values: unknown[], expected: unknown): boolean {
  if (expected === undefined) return values.some(Boolean);
  const wanted = [expected].flat().map((value) => asText(value).toLowerCase());
  return values.some((value) => wanted.includes(asText(value).toLowerCase()));
}
