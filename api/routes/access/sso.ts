import { parseCookie } from 'cookie';
import type { Request } from 'express';
import { z } from 'zod';
import type { Sso, SsoRefusal } from '../../../domain/access/sso.ts';
import { errorMessage, Problem } from '../../../domain/common/errors.ts';
import { recordFailedSignIn } from '../../../services/access/api-tokens.ts';
import { CALLBACK_PATH, prepareSignOn, readClaims, type SignOnChecks } from '../../../services/access/sso-provider.ts';
import { signOn } from '../../../services/access/sso.ts';
import type { Services } from '../../../services/services.ts';
import { readSettings } from '../../../services/settings/settings.ts';
import { setSessionCookie } from '../../auth.ts';
import { route } from '../../route.ts';

const ATTEMPT_COOKIE = 'probeyard_sign_on';
const ATTEMPT_MS = 10 * 60_000;

/** A sign-on in progress. The browser keeps it, encrypted, so that any API process can finish it. */
interface Attempt {
  checks: SignOnChecks;
  next: string;
  expires: number;
}

/** `Lax`, because the browser comes back from the provider's site. */
const cookieOptions = ({ secure }: Request) => ({ httpOnly: true, sameSite: 'lax', secure, path: '/api/sso' }) as const;

export const ssoRoutes = [
  route.get('/api/sso', {
    summary: 'Where single sign-on starts, as `{start_url}`, which is null while it is not set up',
    role: 'public',
    async handle({ services }) {
      const { sso } = await readSettings(services);
      return { start_url: sso ? `${sso.dashboard_url}/api/sso/start` : null };
    },
  }),
  route.get('/api/sso/start', {
    summary: "Send a browser to the identity provider's sign-in page",
    role: 'public',
    query: z.strictObject({
      next: z.string().max(2000).startsWith('/').catch('/').describe("The dashboard's page to come back to."),
    }),
    async handle({ services, query: { next }, request, response }) {
      const sso = await requireSso(services);
      const prepared = await prepareSignOn(sso).catch((error) => recordProviderFailure(services, error));
      if (!prepared) return response.redirect(refusalPage(sso, 'provider'));
      const attempt: Attempt = { checks: prepared.checks, next, expires: Date.now() + ATTEMPT_MS };
      response.cookie(ATTEMPT_COOKIE, services.keys.seal(attempt), { ...cookieOptions(request), maxAge: ATTEMPT_MS });
      response.redirect(prepared.url);
    },
  }),
  route.get(CALLBACK_PATH, {
    summary: 'Finish a single sign-on. The identity provider sends the browser here',
    role: 'public',
    async handle({ services, request, response }) {
      const sso = await requireSso(services);
      const attempt = readAttempt(services, request);
      if (!attempt) return response.redirect(refusalPage(sso, 'expired'));
      response.clearCookie(ATTEMPT_COOKIE, cookieOptions(request));

      const { search } = new URL(request.originalUrl, sso.dashboard_url);
      const claims = await readClaims(sso, search, attempt.checks).catch((error) =>
        recordProviderFailure(services, error),
      );
      if (!claims) return response.redirect(refusalPage(sso, 'provider'));
      const outcome = await signOn(services.db, sso, claims);
      if ('refusal' in outcome) return response.redirect(refusalPage(sso, outcome.refusal));
      setSessionCookie(request, response, outcome.session);
      response.redirect(sso.dashboard_url + attempt.next);
    },
  }),
];

async function requireSso(services: Services): Promise<Sso> {
  const { sso } = await readSettings(services);
  if (!sso) throw new Problem(404, 'not_found', 'Single sign-on is not set up.');
  return sso;
}

const refusalPage = ({ dashboard_url }: Sso, refusal: SsoRefusal) => `${dashboard_url}/#sso_refusal=${refusal}`;

/** Undefined unless this browser began, in the last few minutes, the sign-on that the provider is answering. */
function readAttempt({ keys }: Services, request: Request): Attempt | undefined {
  try {
    const attempt = keys.open<Attempt>(parseCookie(request.headers.cookie ?? '')[ATTEMPT_COOKIE] ?? '');
    return attempt.expires > Date.now() && attempt.checks.expectedState === request.query.state ? attempt : undefined;
  } catch {
    return undefined;
  }
}

/** The audit trail gets the cause, which is for an admin and not for whoever is at the sign-in page. */
async function recordProviderFailure({ db }: Services, failure: unknown): Promise<undefined> {
  const { error, cause } = failure as { error?: unknown; cause?: unknown };
  const parts = [errorMessage(failure), typeof error === 'string' && error, cause instanceof Error && cause.message];
  const reason = parts.filter(Boolean).join(': ').slice(0, 300).toWellFormed();
  await recordFailedSignIn(db, { subject_name: 'The identity provider', details: { method: 'sso', reason } });
}
