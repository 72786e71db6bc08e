import { parseCookie } from 'cookie';
import type { Request, Response } from 'express';
import { findPrincipal } from '../db/access/api-tokens.ts';
import type { Database } from '../db/core/database.ts';
import { forbidden, Problem } from '../domain/common/errors.ts';
import { hasRole, type Principal, type Role } from '../domain/common/principal.ts';
import { readBearer } from '../gateway/http/routes.ts';
import { SESSION_SECONDS } from '../services/access/api-tokens.ts';

const SESSION_COOKIE = 'probeyard_session';

const cookieOptions = ({ secure }: Request) => ({ httpOnly: true, sameSite: 'strict', secure, path: '/api' }) as const;

export function setSessionCookie(request: Request, response: Response, secret: string): void {
  response.cookie(SESSION_COOKIE, secret, { ...cookieOptions(request), maxAge: SESSION_SECONDS * 1000 });
}

export function clearSessionCookie(request: Request, response: Response): void {
  response.clearCookie(SESSION_COOKIE, cookieOptions(request));
}

export const readSessionCookie = (request: Request): string | undefined =>
  parseCookie(request.headers.cookie ?? '')[SESSION_COOKIE];

/** The user behind an API token or a session cookie, who must have `role` or a higher one. */
export async function authorise(db: Database, request: Request, role: Role): Promise<Principal> {
  const [bearer, session] = [readBearer(request), readSessionCookie(request)];
  const secret = bearer ?? session;
  const principal = secret && (await findPrincipal(db, secret, bearer ? ['api', 'local'] : ['session']));
  if (!principal)
    throw new Problem(401, 'unauthorized', 'Send a valid API token as `Authorization: Bearer`, or sign in.');
  if (!bearer && request.method !== 'GET') requireSameSite(request);
  requireRole(principal, role);
  return principal;
}

export function requireRole(principal: Principal, role: Role): void {
  if (!hasRole(principal, role)) throw forbidden(`This needs the ${role} role, and you have ${principal.role}.`);
}

/** Another site's page cannot add a header without a preflight, which this API never grants. */
export function requireSameSite(request: Request): void {
  if (!request.headers['x-requested-with']) throw forbidden('A browser session must send the X-Requested-With header.');
}
