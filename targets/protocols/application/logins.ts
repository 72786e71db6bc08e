import { TargetFailure } from '../../failures.ts';

/** A credential that lasts for one use lets one of the waiting requests through in each round. */
const MAX_ROUNDS = 64;
/** How many fresh credentials may be refused to everyone. Another worker's login can cancel one of ours. */
const MAX_WASTED_LOGINS = 2;

/** One login, and how the requests that carried its credential have fared. */
interface Grant<Credential> {
  credential: Promise<Credential>;
  inFlight: number;
  /** True as soon as a request gets through, and false once all that carried it were refused. */
  accepted: PromiseWithResolvers<boolean>;
}

export interface SignedRequest<Credential, Value> {
  signIn(): Promise<Credential>;
  send(credential: Credential, isRetry: boolean): Promise<Value>;
  /** Whether the application turned the request away unprocessed, because its credential has expired. */
  isExpiry(error: unknown): error is TargetFailure;
}

/** Keeps one login for each user. Requests share it, and those that find it expired share the next. */
export function createLogins<Credential>() {
  const grants = new Map<string, Grant<Credential>>();

  function currentGrant(user: string, signIn: () => Promise<Credential>): Grant<Credential> {
    const grant = grants.get(user) ?? { credential: signIn(), inFlight: 0, accepted: Promise.withResolvers() };
    grants.set(user, grant);
    return grant;
  }

  const forget = (user: string, grant: Grant<Credential>) => grants.get(user) === grant && grants.delete(user);

  return async function sendAs<Value>(user: string, request: SignedRequest<Credential, Value>): Promise<Value> {
    for (let round = 0, wasted = 0; ; round++) {
      const grant = currentGrant(user, () => request.signIn());
      grant.inFlight++;
      const credential = await grant.credential.catch((error: unknown) => {
        forget(user, grant);
        throw error;
      });
      try {
        const value = await request.send(credential, round > 0);
        grant.accepted.resolve(true);
        return value;
      } catch (error) {
        if (!request.isExpiry(error)) {
          grant.accepted.resolve(true);
          throw error;
        }
        forget(user, grant);
        if (--grant.inFlight === 0) grant.accepted.resolve(false);
        // Others may have used a fresh credential up, which is no reason to give up.
        if (round > 0 && !(await grant.accepted.promise)) wasted++;
        if (wasted === MAX_WASTED_LOGINS) throw refused('credentials', error);
        if (round === MAX_ROUNDS) throw refused('rejected', error);
      }
    }
  };
}

const refused = (kind: 'credentials' | 'rejected', { failure: { status } }: TargetFailure) =>
  new TargetFailure(
    kind,
    `login: signing in worked, but the application still answers HTTP ${status}. Check the user's password, login.token_path, and where the application wants its token.`,
    { status },
  );
