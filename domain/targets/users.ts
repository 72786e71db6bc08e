import { placeholdersIn } from './template.ts';
import type { Upstream } from './upstream.ts';

/**
 * Whether the application can tell the profile's users apart. A login that names no user signs everyone in as the same
 * account, so it does not count. A command is given the user unless it has a `body` of its own.
 */
export const distinguishesUsers = (upstream: Upstream): boolean =>
  (upstream.kind === 'command' && upstream.body === undefined) ||
  placeholdersIn(upstream).some((name) => name.startsWith('user.'));

/** What the upstream's templates need from the profile's users, and do not get. */
export function findMissingUsers(upstream: Upstream, users: readonly { password?: string }[]) {
  const fieldUsing = (wanted: RegExp) =>
    Object.keys(upstream).find((field) => placeholdersIn(upstream[field]).some((name) => wanted.test(name)));
  const [needsUser, needsPassword] = [fieldUsing(/^user\./), fieldUsing(/^user\.password$/)];
  if (needsUser && users.length === 0) {
    return [{ path: ['profile', 'users'], message: `needs a user, because upstream.${needsUser} has {{user.*}}` }];
  }
  const message = `is required, because upstream.${needsPassword} has {{user.password}}`;
  return users.flatMap(({ password }, at) =>
    needsPassword && password === undefined ? { path: ['profile', 'users', at, 'password'], message } : [],
  );
}
