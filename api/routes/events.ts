import { once } from 'node:events';
import { z } from 'zod';
import { lastEventId } from '../../db/campaigns/events.ts';
import { parse } from '../../domain/common/errors.ts';
import { label } from '../../domain/common/fields.ts';
import { campaignEvents } from '../../services/campaigns/events.ts';
import { authorise } from '../auth.ts';
import { route } from '../route.ts';

/** How often an open stream's token is checked again. */
const RECHECK_MS = 3000;
const eventId = z.coerce.number().int().min(0).optional();

export const eventRoutes = [
  route.get('/api/events/campaigns', {
    summary: 'Server-sent `status`, `result`, `verdicts` and `log` events. `Last-Event-ID` or `after` catches up',
    role: 'viewer',
    query: z.strictObject({ campaign_id: label().optional(), after: eventId, results: z.stringbool().default(true) }),
    async handle({ services: { db }, query, request, response }) {
      const resumeAt = parse(eventId, request.headers['last-event-id'], 'Last-Event-ID');
      const after = resumeAt ?? query.after ?? (await lastEventId(db));
      const ending = new AbortController();
      const timer = setInterval(() => void authorise(db, request, 'viewer').catch(() => ending.abort()), RECHECK_MS);
      response.once('close', () => ending.abort());
      response.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
      response.write(`retry: 1000\nid: ${after}\n\n`);

      try {
        for await (const { id, type, data } of campaignEvents(db, { ...query, after }, ending.signal)) {
          const text = `${id === undefined ? '' : `id: ${id}\n`}${type ? `event: ${type}\ndata: ${JSON.stringify(data)}\n` : ''}\n`;
          // Nothing more is read until a slow reader has taken this, so it holds no memory of ours.
          if (!response.write(text)) await once(response, 'drain', { signal: ending.signal });
        }
      } catch (error) {
        if (!ending.signal.aborted) throw error;
      } finally {
        clearInterval(timer);
      }
      if (response.writableNeedDrain) response.destroy();
      else response.end();
    },
  }),
];
