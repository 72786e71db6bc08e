import { z } from 'zod';
import { findPrincipal } from '../../../db/access/api-tokens.ts';
import { userNamed } from '../../../db/access/users.ts';
import type { Database } from '../../../db/core/database.ts';
import { Problem } from '../../../domain/common/errors.ts';
import { label } from '../../../domain/common/fields.ts';
import { tidyName } from '../../../domain/common/user-name.ts';
import { forgetToken, openSession, recordFailedSignIn } from '../../../services/access/api-tokens.ts';
import { changeOwnPassword, passwordChangeSchema, readUser, userWithPassword } from '../../../services/access/users.ts';
import { clearSessionCookie, readSessionCookie, requireSameSite, setSessionCookie } from '../../auth.ts';
import { route } from '../../route.ts';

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
      const method = 'name' in body ? 'password' : 'token';
      if (!principal) {
        await recordFailedSignIn(db, { ...(await whoWasTried(db, body)), details: { method, address: request.ip } });
        throw new Problem(401, 'unauthorized', 'The name, password or token is wrong.');
      }
      setSessionCookie(request, response, await openSession(db, principal, { method, apiToken }));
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
      clearSessionCookie(request, response);
    },
  }),
  route.get('/api/me', {
    summary: "The caller's name and role",
    role: 'viewer',
    handle: ({ principal }) => principal,
  }),
  route.get('/api/me/account', {
    summary: "The caller's account, with how they sign in",
    role: 'viewer',
    handle: ({ services, principal }) => readUser(services.db, principal.id),
  }),
  route.post('/api/me/password', {
    summary: 'Change your own password. Your other sessions end',
    role: 'viewer',
    audit: 'user.change_password',
    body: passwordChangeSchema,
    async handle({ services: { db }, principal, body, request }) {
      await changeOwnPassword(db, principal, body, readSessionCookie(request));
      return principal;
    },
  }),
];

type Credentials = { token: string } | { name: string; password: string };

/** A name that is nobody's is not recorded, because it may be a password typed into the wrong field. */
async function whoWasTried(db: Database, given: Credentials) {
  if (!('name' in given)) return { subject_name: 'An unknown token' };
  const user = await userNamed(db, tidyName(given.name));
  return user ? { subject: user.id } : { subject_name: 'An unknown name' };
}

async function identify(db: Database, given: Credentials) {
  if ('name' in given) return { principal: await userWithPassword(db, given.name, given.password) };
  const principal = await findPrincipal(db, given.token, ['api']);
  return principal
    ? { principal, apiToken: given.token }
    : { principal: await findPrincipal(db, given.token, ['link']) };
}
