import { appendFile } from 'node:fs/promises';
import { appendArtifact } from '../../db/campaigns/artifacts.ts';
import type { Database } from '../../db/core/database.ts';
import { relayLogLines } from '../../db/campaigns/events.ts';
import type { Lease } from '../../db/campaigns/leases.ts';

const MAX_UNSAVED_LINES = 100_000;
const TAIL_LINES = 15;

/** One attempt's log: all of it as an artifact and in `copy`, and its first lines as events. */
export function createShardLog(db: Database, { campaign_id, shard, epoch }: Lease, secret: string, copy: string) {
  let unsaved: string[] = [];
  let relaying = true;
  const last: string[] = [];
  const mask = (text: string) => text.replaceAll(secret, '[scan token]');

  return {
    mask,
    tail: () => last.join('\n'),
    add: (line: string): void => {
      if (unsaved.length < MAX_UNSAVED_LINES) unsaved.push(mask(line));
      if (last.push(mask(line)) > TAIL_LINES) last.shift();
    },
    save: async (): Promise<void> => {
      const lines = unsaved.slice();
      if (lines.length === 0) return;
      const text = `${lines.join('\n')}\n`;
      relaying = await db.transaction(async () => {
        await appendArtifact(db, { campaign_id, shard, name: `attempt-${epoch}.log` }, text);
        return relaying && relayLogLines(db, campaign_id, shard, lines);
      });
      unsaved = unsaved.slice(lines.length);
      await appendFile(copy, text).catch(() => undefined); // The artifact is the record.
    },
  };
}
