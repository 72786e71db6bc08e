import { evaluationRequestSchema } from '../../../domain/evaluation/config.ts';
import { pageRequestSchema } from '../../../domain/common/page.ts';
import { prepareEvaluation } from '../../../services/evaluation/create.ts';
import { getEvaluation, listEvaluations } from '../../../services/evaluation/read.ts';
import { route } from '../../route.ts';

export const evaluationsRoutes = [
  route.post('/api/evaluations', {
    summary:
      'Start an evaluation or a benchmark. Providers other than `local_stub` and framework sources need an admin',
    role: 'reviewer',
    audit: 'evaluation.create',
    slow: true,
    body: evaluationRequestSchema,
    bodyMegabytes: 128,
    status: 201,
    async handle({ services, principal, body, note, commit }) {
      const start = await prepareEvaluation(services, principal, body);
      note({ name: body.name, model_type: body.model_type, benchmark: body.benchmark });
      return commit(async () => getEvaluation(services, await start()));
    },
  }),
  route.get('/api/evaluations', {
    summary: 'List evaluations and their campaigns, newest first',
    role: 'viewer',
    query: pageRequestSchema,
    handle: ({ services, query }) => listEvaluations(services, query),
  }),
  route.get('/api/evaluations/:id', {
    summary: "An evaluation's output so far: metrics, risk, compliance and every attempt",
    role: 'viewer',
    handle: ({ services, params }) => getEvaluation(services, params.id),
  }),
];
