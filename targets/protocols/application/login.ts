import { CookieJar } from 'tough-cookie';
import { quote } from '../../../domain/common/errors.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import { placeholdersIn, type TemplateValues } from '../../../domain/targets/template.ts';
import type { Call } from '../../client.ts';
import { parseJson } from '../../../domain/common/json.ts';
import { KEY_ADVICE, TargetFailure } from '../../failures.ts';
import { MIN_SECRET_COOKIE } from '../../masking.ts';
import type { Incoming } from '../../transports/incoming.ts';
import { type Exchange, lowerCased, type Outgoing } from '../protocol.ts';
import { mergeCookies, renewCookies, setCookies, splitCookies } from './cookies.ts';
import { createLogins } from './logins.ts';
import { describeShape } from './reply.ts';
import { renderRequest, userValues } from './request.ts';
import type { Application, Login } from './settings.ts';

/** What a login gave one user. */
interface Credential {
  token?: string;
  jar: CookieJar;
}

/** An `Exchange` as one user. The request is rendered again for each login, since it can hold the token. */
export type UserExchange = <Value>(
  render: (values: TemplateValues) => Outgoing,
  read: (incoming: Incoming, url: string) => Promise<Value>,
) => Promise<Value>;

/** A late answer can still echo a credential that has been replaced. */
const REMEMBERED_SECRETS = 200;

/** Returns the function that gives each call its exchange, which signs its user in when the application has a login. */
export function createUserExchanges(application: Application) {
  const { login } = application;
  const sendAs = createLogins<Credential>();
  const sendsBearer = !placeholdersIn(application).includes('login.token');
  // A cookie that was copied from a browser must not outrank a login's, or every user would speak as its owner.
  const configured = splitCookies(lowerCased(application.secret_headers).cookie).filter((each) => !each.includes('{{'));
  let secrets: string[] = [];
  let hasSignedIn = false;

  function remember({ token, jar }: Credential): void {
    const cookies = (jar.toJSON()?.cookies ?? []).map(({ value = '' }) => value);
    const found = [token ?? [], cookies.filter(({ length }) => length >= MIN_SECRET_COOKIE)].flat();
    secrets = [...new Set([...found, ...secrets])].slice(0, REMEMBERED_SECRETS);
  }

  return ({ user }: Call, exchange: Exchange): UserExchange =>
    (render, read) => {
      if (!login) {
        const outgoing = render(userValues(user));
        return exchange(outgoing, (incoming) => read(incoming, outgoing.url));
      }
      return sendAs(user?.name ?? '', {
        signIn: () => signIn(application, login, user, exchange, hasSignedIn),
        send(credential, isRetry) {
          const { token, jar } = credential;
          remember(credential);
          hasSignedIn = true;
          const outgoing = render({ ...userValues(user), 'login.token': token });
          const own = splitCookies(outgoing.secretHeaders?.cookie).filter((each) => !configured.includes(each));
          const cookies = [jar.getCookieStringSync(outgoing.url), own.join('; ')];
          // A conversation's own copy of a cookie is the newer one, unless it has just been refused.
          const cookie = mergeCookies([...configured, ...(isRetry ? cookies.toReversed() : cookies)]);
          const secretHeaders = {
            ...outgoing.secretHeaders,
            ...(cookie && { cookie }),
            ...(token && sendsBearer && { authorization: `Bearer ${token}` }),
          };
          return exchange({ ...outgoing, secretHeaders, secrets }, (incoming) => {
            if (!application.session) renewCookies(jar, outgoing.url, incoming.headers);
            return read(incoming, outgoing.url);
          });
        },
        isExpiry(error): error is TargetFailure {
          const status = error instanceof TargetFailure ? error.failure.status : undefined;
          // An application with cookies sends a stranger to its sign-in page.
          return status === 401 || (status === 302 && !login.token_path);
        },
      });
    };
}

async function signIn(
  application: Application,
  login: Login,
  user: Call['user'],
  exchange: Exchange,
  hasWorked: boolean,
) {
  const sameHost = new URL(login.url).host === URL.parse(application.url)?.host;
  const fixed = Object.entries(sameHost ? (application.headers ?? {}) : {}).filter(([, text]) => !text.includes('{{'));
  const headers = { ...Object.fromEntries(fixed), ...login.headers };
  const outgoing = renderRequest({ secrets: application.secrets, headers }, login, userValues(user));
  try {
    const options = { overHttp: true, signsIn: true, withoutCredentials: !sameHost };
    return await exchange({ ...outgoing, ...options }, (incoming) =>
      readCredential(login, outgoing.url, incoming, hasWorked),
    );
  } catch (error) {
    if (!(error instanceof TargetFailure)) throw error;
    const { kind, message, retry_after_ms } = error.failure;
    const cause = message.replace(KEY_ADVICE, ' (check login.body and the password)');
    throw new TargetFailure(
      kind === 'transient' || kind === 'unreachable' ? kind : 'credentials',
      `login: signing in${user ? ` as ${quote(user.name)}` : ''} failed. ${cause}`,
      { retry_after_ms },
    );
  }
}

async function readCredential(
  { token_path }: Login,
  url: string,
  incoming: Incoming,
  hasWorked: boolean,
): Promise<Credential> {
  const body = parseJson(await incoming.text());
  const jar = new CookieJar(null, { rejectPublicSuffixes: false });
  const kept = setCookies(incoming.headers).filter((cookie) => jar.setCookieSync(cookie, url, { ignoreError: true }));
  if (!token_path) {
    if (kept.length > 0) return { jar };
    const advice = 'Check the password, or set login.token_path';
    throw new TargetFailure('credentials', `The reply sets no cookie${describeShape(body, ', and is ')}. ${advice}.`);
  }
  // Any other reply without a token may be a refusal, and to repeat a wrong password can lock the account.
  if (hasWorked && body === undefined)
    throw new TargetFailure('transient', 'The reply is not JSON, as earlier ones were.');
  const [found] = valuesAt(body, token_path);
  const token = typeof found === 'string' ? found.replace(/^Bearer +/i, '') : '';
  if (/^[\x21-\x7e]{1,16000}$/.test(token)) return { token, jar };
  const where = `login.token_path ${quote(token_path)} finds no token in the reply`;
  throw new TargetFailure('credentials', `${where}${describeShape(body, ', which is ')}.`);
}
