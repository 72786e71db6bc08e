import { setTimeout as sleep } from 'node:timers/promises';
import { type Campaign, hasEnded, WAITING_FOR_RESUME } from '../../domain/campaigns/campaign.ts';
import { Problem } from '../../domain/common/errors.ts';
import { duration } from '../../domain/common/wording.ts';
import type { Client } from '../client/client.ts';
import { printable, say } from './terminal.ts';

const POLL_MS = 250;
const PLAIN_LINE_MS = 5000;
const PATIENCE_MS = 600_000;

/** Shows progress and time left until the campaign ends. It waits out a server that restarts. */
export async function follow(client: Client, id: string): Promise<Campaign> {
  const show = lineWriter();
  let first: { at: number; done: number } | undefined;
  for (let heardAt = Date.now(); ; await sleep(POLL_MS)) {
    const campaign = await client.get<Campaign>(`/api/redteam/campaigns/${id}`).catch((error: unknown) => {
      if ((error instanceof Problem && error.status < 500) || Date.now() - heardAt > PATIENCE_MS) throw error;
      return null;
    });
    if (!campaign) {
      show('Waiting for the server to come back');
      continue;
    }
    heardAt = Date.now();
    const { completed_probes: done, total_probes: total, waiting_for, status } = campaign;
    if (waiting_for === WAITING_FOR_RESUME) {
      // Its server belonged to another command, and the one that took over runs only what it is asked to.
      await client.post(`/api/scanners/campaigns/${id}/start`).catch(() => undefined); // The next round sees why not.
      continue;
    }
    if (done > 0) first ??= { at: heardAt, done };
    const msLeft = first && done > first.done ? ((heardAt - first.at) / (done - first.done)) * (total - done) : null;
    const outlook = waiting_for
      ? `, waiting for ${waiting_for}`
      : msLeft
        ? `, about ${duration(msLeft / 1000)} left`
        : '';
    show(`${done} of ${total} probes${hasEnded(status) ? '' : outlook}`, hasEnded(status));
    if (hasEnded(status)) return campaign;
  }
}

/** Ctrl-C, or a CI job's end, cancels the campaign: nobody is left to watch what it spends. */
export async function followOrCancel(client: Client, id: string, stop: Promise<void>): Promise<Campaign> {
  const ending = follow(client, id);
  const ended = await Promise.race([ending, stop]);
  if (ended) return ended;
  say('\nCancelling.');
  await client.post(`/api/scanners/campaigns/${id}/cancel`);
  return ending;
}

/** Redraws one line on a terminal. In a log, it writes a line every few seconds. */
function lineWriter() {
  let writtenAt = Date.now() - PLAIN_LINE_MS + 1000;
  return (line: string, last = false): void => {
    if (process.stderr.isTTY) process.stderr.write(`\r${printable(line)}\x1b[K${last ? '\n' : ''}`);
    else if (last || Date.now() - writtenAt >= PLAIN_LINE_MS) {
      writtenAt = Date.now();
      say(line);
    }
  };
}
