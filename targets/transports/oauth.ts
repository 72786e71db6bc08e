import { z } from 'zod';
import type { OAuth } from '../../domain/targets/connection.ts';
import { parseJson } from '../../domain/common/json.ts';
import { TargetFailure, httpFailure } from '../failures.ts';
import type { Incoming } from './incoming.ts';

type Post = (headers: Record<string, string>, form: string) => Promise<{ reply: Incoming; text: string }>;

/** The client credentials grant of RFC 6749, section 4.4. */
export function createTokenSource(oauth: OAuth, post: Post) {
  let current: { token: string; renewAt: number } | undefined;
  let pending: Promise<string> | undefined;

  async function renew(): Promise<string> {
    const { access_token: token, expires_in: seconds } = await requestToken(oauth, post);
    current = { token, renewAt: Date.now() + (seconds - Math.min(60, seconds / 2)) * 1000 };
    return token;
  }

  return {
    /** A cached access token. Callers that arrive together share one request for it. */
    async get(): Promise<string> {
      if (current && Date.now() < current.renewAt) return current.token;
      return (pending ??= renew().finally(() => (pending = undefined)));
    },
    /** Drops a token that the target refused, unless it has been replaced already. */
    forget(token: string): void {
      if (current?.token === token) current = undefined;
    },
  };
}

const tokenSchema = z.object({
  access_token: z.string().regex(/^[\x21-\x7e]+$/),
  expires_in: z.coerce.number().positive().catch(3600),
});

export const basicCredentials = ({ client_id, client_secret }: OAuth) =>
  btoa(`${encodeURIComponent(client_id)}:${encodeURIComponent(client_secret)}`);

async function requestToken(oauth: OAuth, post: Post) {
  const { client_id, client_secret, scope, audience } = oauth;
  const basic = oauth.client_auth === 'basic';
  const form = new URLSearchParams({
    grant_type: 'client_credentials',
    ...(!basic && { client_id, client_secret }),
    ...(scope && { scope }),
    ...(audience && { audience }),
  });
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    accept: 'application/json',
    ...(basic && { authorization: `Basic ${basicCredentials(oauth)}` }),
  };
  const { reply, text } = await post(headers, form.toString());
  if (reply.status >= 300) {
    const { failure } = httpFailure(reply.status, reply.headers, text);
    const { retry_after_ms } = failure;
    const kind = failure.kind === 'transient' ? 'transient' : 'credentials';
    throw new TargetFailure(kind, `The OAuth token request failed: ${failure.message}`, { retry_after_ms });
  }
  const token = tokenSchema.safeParse(parseJson(text));
  if (!token.success) throw new TargetFailure('credentials', 'The OAuth token reply has no access_token.');
  return token.data;
}
