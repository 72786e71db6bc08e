import { ping } from '../../db/core/database.ts';
import { route } from '../route.ts';

const READY_WITHIN_MS = 3000;

export const healthRoutes = [
  route.get('/healthz', {
    summary: 'The process is up',
    role: 'public',
    handle: () => ({ status: 'ok' }),
  }),
  route.get('/readyz', {
    summary: 'The database and Temporal answer',
    role: 'public',
    async handle({ services: { db, temporal }, response }) {
      const { namespace } = temporal.options;
      const describe = () => temporal.workflowService.describeNamespace({ namespace });
      const answers = await Promise.allSettled([
        ping(db),
        temporal.withDeadline(Date.now() + READY_WITHIN_MS, describe),
      ]);
      const [database, workflows] = answers.map(({ status }) => status === 'fulfilled');
      const ready = database && workflows;
      response
        .status(ready ? 200 : 503)
        .json({ status: ready ? 'ready' : 'unavailable', database, temporal: workflows });
    },
  }),
];
