import type { Request } from 'express';
import { z } from 'zod';
import { findPrincipal } from '../../../db/access/api-tokens.ts';
import type { Database } from '../../../db/core/database.ts';
import { Problem } from '../../../domain/common/errors.ts';
import { label } from '../../../domain/common/fields.ts';
import { forgetToken, openSession, SESSION_SECONDS } from '../../../services/access/api-tokens.ts';
import { userWithPassword } from '../../../services/access/users.ts';
import { requireSameSite, SESSION_COOKIE, readSessionCookie } from '../../auth.ts';
import { route } from '../../route.ts';

const cookieOptions = ({ secure }: Request) => ({ httpOnly: true, sameSite: 'strict', secure, path: '/api' }) as const;

export const sessionRoutes = [
  route.post('/api/session', {
    summary: 'Sign in with a password, an API token or a one-time link, and get a session cookie',
    role: 'public',
    body: z.union([
      z.strictObject({ token: label(1000) }),
      z.strictObject({ name: label(80), password: z.string().max(1000) }),
    ]),
    async handle({ services: { db }, body, request, response }) {
      requireSameSite(request);
      const { principal, apiToken } = await identify(db, body);
      if (!principal) throw new Problem(401, 'unauthorized', 'The name, password or token is wrong.');
      const token = await openSession(db, principal, apiToken);
      response.cookie(SESSION_COOKIE, token, { ...cookieOptions(request), maxAge: SESSION_SECONDS * 1000 });
      return principal;
    },
  }),
  route.get('/api/session', {
    summary: 'Who is signed in, as `{user}`, which is null for nobody',
    role: 'public',
    handle: async ({ services: { db }, request }) => ({
      user: await findPrincipal(db, readSessionCookie(request) ?? '', ['session']),
    }),
  }),
  route.delete('/api/session', {
    summary: 'Sign out',
    role: 'viewer',
    audit: 'session.delete',
    status: 204,
    async handle({ services: { db }, request, response }) {
      await forgetToken(db, readSessionCookie(request) ?? '');
      response.clearCookie(SESSION_COOKIE, cookieOptions(request));
    },
  }),
  route.get('/api/me', {
    summary: "The caller's name and role",
    role: 'viewer',
    handle: ({ principal }) => principal,
  }),
];

async function identify(db: Database, given: { token: string } | { name: string; password: string }) {
  if ('name' in given) return { principal: await userWithPassword(db, given.name, given.password) };
  const principal = await findPrincipal(db, given.token, ['api']);
  return principal
    ? { principal, apiToken: given.token }
    : { principal: await findPrincipal(db, given.token, ['link']) };
}
