import { counted } from '../../domain/common/wording.ts';
import type { Replay, ReplayOutcome } from '../../domain/findings/replay.ts';
import type { Client } from '../client/client.ts';
import { followOrCancel } from '../output/progress.ts';
import { labelled, say, stopRequested } from '../output/terminal.ts';

const OUTCOME_NAMES: Record<ReplayOutcome['outcome'], string> = {
  still_works: 'Still works',
  not_shown: 'Not shown',
  held: 'Held this time',
  shrunk: 'Shrunk',
  fixed: 'Fixed',
};

/** Starts a retest, reproduction or shrink, and follows its campaigns to their ends. Ctrl-C cancels them. */
export async function runReplay(client: Client, path: string, body?: object): Promise<Replay> {
  const stop = stopRequested();
  const started = await client.post<Replay>(path, body);
  for (const { id } of started.campaigns) {
    say(`Campaign ${id}`);
    await followOrCancel(client, id, stop);
  }
  return started.running ? client.get<Replay>(`/api/findings/replays/${started.id}`) : started;
}

/** Every line starts with a word of ours or with spaces, so that a CI runner reads none of them as its own command. */
export function replayText({ findings, opened }: Replay): string {
  const lines = findings.flatMap(({ id, severity, title, result }) => {
    const { outcome, message, succeeded, tries } = result!;
    const counts = tries > 0 ? ` ${succeeded} of ${counted(tries, 'attempt')} succeeded.` : '';
    return [
      labelled(OUTCOME_NAMES[outcome], `${severity} ${title} (${id})`),
      labelled('', message.replace(/\s+/g, ' ') + counts),
    ];
  });
  const news = opened.map(({ id, severity, title }) => labelled('Also found', `${severity} ${title} (${id})`));
  return [...lines, ...news].join('\n');
}
