import type { CustomFetch } from 'openid-client';
import { fetch } from 'undici';
import type { Claims, Sso } from '../../domain/access/sso.ts';
import { createDispatcher } from '../../targets/transports/outbound.ts';

export const CALLBACK_PATH = '/api/sso/callback';

/** What ties the provider's answer to the browser that asked. */
export interface SignOnChecks {
  expectedState: string;
  expectedNonce: string;
  pkceCodeVerifier: string;
}

/** The provider's sign-in page, for the authorisation code flow with PKCE. */
export async function prepareSignOn(sso: Sso): Promise<{ url: string; checks: SignOnChecks }> {
  const { oidc, provider } = await discover(sso);
  const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
  const url = oidc.buildAuthorizationUrl(provider, {
    redirect_uri: sso.dashboard_url + CALLBACK_PATH,
    scope: [...new Set(['openid', ...sso.scopes.split(/[\s,]+/)])].join(' '),
    state,
    nonce,
    code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  });
  return { url: url.href, checks: { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier } };
}

/** Trades the code in the callback's `query` for what the provider says of the person. */
export async function readClaims(sso: Sso, query: string, checks: SignOnChecks): Promise<Claims> {
  const { oidc, provider } = await discover(sso);
  const tokens = await oidc.authorizationCodeGrant(
    provider,
    new URL(sso.dashboard_url + CALLBACK_PATH + query),
    checks,
  );
  const claims = tokens.claims()!; // Expecting a nonce makes the ID token required.
  // The standard lets a provider keep names and groups out of the ID token.
  if (sso.groups_claim in claims || !provider.serverMetadata().userinfo_endpoint) return claims;
  return { ...(await oidc.fetchUserInfo(provider, tokens.access_token, claims.sub)), ...claims };
}

const dispatcher = createDispatcher();
const fetchThroughProxy = ((url, request) => fetch(url, { ...request, dispatcher } as never)) as CustomFetch;

async function discover({ issuer_url, client_id, client_secret }: Sso) {
  const oidc = await import('openid-client');
  const issuer = new URL(issuer_url);
  // The settings allow plain HTTP only on loopback.
  const execute = [
    oidc.enableNonRepudiationChecks,
    ...(issuer.protocol === 'http:' ? [oidc.allowInsecureRequests] : []),
  ];
  const options = { execute, timeout: 10, [oidc.customFetch]: fetchThroughProxy };
  return { oidc, provider: await oidc.discovery(issuer, client_id, client_secret, undefined, options) };
}
