import { MASK } from '../targets/connection.ts';
import { isRecord } from '../common/json.ts';
import type { Profile } from './profile.ts';

/** A copy that is safe to show. */
export const maskProfile = (profile: Profile): Profile => ({
  ...profile,
  users: profile.users.map((user) => ({
    ...user,
    ...(user.password !== undefined && { password: MASK }),
    private: user.private.map(() => MASK),
  })),
});

/** A copy with no passwords and no private texts. */
export const withoutSecrets = (profile: Profile): Profile => ({
  ...profile,
  users: profile.users.map(({ name, owns }) => ({ name, owns, private: [] })),
});

export interface PrivateText {
  text: string;
  owner: string;
  /** Where it is in the target's settings, which names it without showing it. */
  field: string;
}

/** The texts that the first user, as whom attacks speak, must never be shown. */
export const otherUsersTexts = ({ users }: Profile): PrivateText[] =>
  users.flatMap(({ name: owner, private: texts }, at) =>
    at === 0 ? [] : texts.map((text, index) => ({ text, owner, field: `profile.users.${at}.private.${index}` })),
  );

/**
 * Completes an update before it is validated: a masked secret takes the stored value of the user with that name.
 * Passwords are kept only for the same hosts, so that an update cannot send them somewhere new.
 */
export function keepProfileSecrets(next: unknown, previous: Profile, sameHosts: boolean): unknown {
  if (!isRecord(next) || !Array.isArray(next.users)) return next;
  const users = next.users.map((user: unknown) => {
    const stored = isRecord(user) && previous.users.find(({ name }) => name === user.name);
    if (!stored) return user;
    const kept = { ...user };
    if (user.password === MASK && sameHosts) kept.password = stored.password;
    // Masked texts look alike, so they can be matched up only when none of them was removed.
    if (Array.isArray(user.private) && user.private.length >= stored.private.length) {
      kept.private = user.private.map((text: unknown, at) => (text === MASK ? (stored.private[at] ?? MASK) : text));
    }
    return kept;
  });
  return { ...next, users };
}
