import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';

export const CLIENT = { client_id: 'probeyard', client_secret: 'the-secret-of-the-test-client' };

export interface Person {
  sub: string;
  preferred_username: string;
  groups: string[];
}

/** A real OpenID provider on loopback. Its sign-in page has one link, which signs in as its `person`. */
export async function startIdentityProvider(redirectUri: string) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  // To a browser, `localhost` is another site than `127.0.0.1`, so cookies are treated as with a hosted provider.
  const url = `http://localhost:${(server.address() as AddressInfo).port}`;
  const state = { url, person: {} as Person, close: () => void server.close().closeAllConnections() };

  const provider = new Provider(url, {
    clients: [{ ...CLIENT, redirect_uris: [redirectUri], token_endpoint_auth_method: 'client_secret_post' }],
    jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
    cookies: { keys: ['only for tests'] },
    claims: { profile: ['preferred_username', 'groups'] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ ...state.person }) }),
  });
  const answerAsProvider = provider.callback();

  server.on('request', async (request, response) => {
    if (!request.url?.startsWith('/interaction/')) return answerAsProvider(request, response);
    if (!request.url.endsWith('/continue')) {
      return response.setHeader('content-type', 'text/html').end(`<a href="${request.url}/continue">Continue</a>`);
    }
    const accountId = state.person.sub;
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope('openid profile email');
    const consent = { grantId: await grant.save() };
    return provider.interactionFinished(request, response, { login: { accountId }, consent });
  });
  return state;
}
