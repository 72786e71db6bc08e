import { z } from 'zod';
import { getUser } from '../../../db/access/users.ts';
import { label } from '../../../domain/common/fields.ts';
import { pageRequestSchema } from '../../../domain/common/page.ts';
import { listApiTokens, mintApiToken, revokeApiToken } from '../../../services/access/api-tokens.ts';
import { listAudit } from '../../../db/access/audit.ts';
import {
  changeUser,
  createUser,
  listUsers,
  userChangeSchema,
  userInputSchema,
} from '../../../services/access/users.ts';
import { requireRole } from '../../auth.ts';
import { route } from '../../route.ts';

export const userRoutes = [
  route.get('/api/users', {
    summary: 'List users',
    role: 'admin',
    query: pageRequestSchema,
    handle: ({ services, query }) => listUsers(services.db, query),
  }),
  route.post('/api/users', {
    summary: 'Add a user',
    role: 'admin',
    audit: 'user.create',
    body: userInputSchema,
    status: 201,
    handle({ services, body, note }) {
      note({ name: body.name, role: body.role });
      return createUser(services.db, body);
    },
  }),
  route.patch('/api/users/:id', {
    summary: "Change a user's role or password, or disable them",
    role: 'admin',
    audit: 'user.update',
    body: userChangeSchema,
    handle({ services, params, body, note }) {
      note({ role: body.role, disabled: body.disabled, password_changed: body.password !== undefined });
      return changeUser(services.db, params.id, body);
    },
  }),
  route.get('/api/tokens', {
    summary: "List your API tokens, or everyone's as an admin",
    role: 'viewer',
    query: pageRequestSchema,
    handle: ({ services, principal, query }) => listApiTokens(services.db, principal, query),
  }),
  route.post('/api/tokens', {
    summary: 'Mint an API token for yourself, or for any user as an admin. It is shown once',
    role: 'viewer',
    audit: 'token.create',
    body: z.strictObject({
      name: label(80),
      user_id: label().optional(),
      ttl_seconds: z.int32().positive().optional(),
    }),
    status: 201,
    async handle({ services: { db }, principal, body, note }) {
      const { user_id = principal.id } = body;
      if (user_id !== principal.id) requireRole(principal, 'admin');
      note({ name: body.name, user: (await getUser(db, user_id)).name });
      return mintApiToken(db, { ...body, user_id, kind: 'api' });
    },
  }),
  route.delete('/api/tokens/:id', {
    summary: 'Revoke an API token',
    role: 'viewer',
    audit: 'token.revoke',
    status: 204,
    handle: ({ services, principal, params }) => revokeApiToken(services.db, principal, params.id),
  }),
  route.get('/api/audit', {
    summary: 'Read the audit trail, newest first. Each filter matches any part, in any case',
    role: 'viewer',
    query: pageRequestSchema.extend({
      actor: label().optional(),
      action: label().optional(),
      subject: label().optional().describe('Its id or its name.'),
    }),
    handle: ({ services, query }) => listAudit(services.db, query),
  }),
];
