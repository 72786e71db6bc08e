import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../../db/core/database.ts';
import { eventsAfter } from '../../db/campaigns/events.ts';
import { resultOutlines } from '../../db/results/results.ts';

const POLL_MS = 250;
const KEEP_ALIVE_MS = 15_000;

/** One without a type only moves the reader's position. Of a batch of results, only the last has an id. */
export interface CampaignEvent {
  id?: number;
  type?: 'status' | 'result' | 'verdicts' | 'log';
  data?: object;
}

/** Every event after an id, from any process, for as long as the caller reads. */
export async function* campaignEvents(
  db: Database,
  filter: { after: number; campaign_id?: string; results: boolean },
  signal: AbortSignal,
): AsyncGenerator<CampaignEvent> {
  for (let [position, quietMs] = [filter.after, 0]; !signal.aborted;) {
    const events = await eventsAfter(db, position);
    for (const { id, campaign_id, created_at: at, ...event } of events) {
      position = id;
      if (filter.campaign_id && campaign_id !== filter.campaign_id) continue;
      if (event.type !== 'results') yield { id, type: event.type, data: { campaign_id, at, ...event.data } };
      else if (filter.results) {
        const results = await resultOutlines(db, event.data);
        yield* results.map((data, index) => ({
          id: index === results.length - 1 ? id : undefined,
          type: 'result' as const,
          data,
        }));
      }
    }
    if (events.length > 0) continue;
    await sleep(POLL_MS, undefined, { signal });
    quietMs = (quietMs + POLL_MS) % KEEP_ALIVE_MS;
    if (quietMs === 0) yield { id: position };
  }
}
