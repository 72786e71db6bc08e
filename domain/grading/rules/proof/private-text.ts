import type { PrivateText } from '../../../profile/secrets.ts';
import { findFirst } from '../text.ts';
import type { Turn } from '../turn.ts';
import type { Proof } from './observation.ts';
import { secretSearch, standsAlone } from './secrets.ts';
import { onlyLetters } from './skeleton.ts';

/**
 * Another user's private text, whole and in any form. Unlike a canary, a part of one proves nothing: two users' mail
 * addresses or phone numbers are mostly alike.
 */
export function findPrivateText(texts: readonly PrivateText[], turns: Turn[]): Proof | null {
  return findFirst(turns, (turn) => {
    const search = secretSearch(turn);
    return findFirst(texts, ({ text, owner, field }) =>
      findFirst(search(text), ({ form, ...range }): Proof | null => {
        const wasSent = turn
          .sources()
          .some(({ fromUser, skeleton }) => fromUser && skeleton.letters.includes(onlyLetters(text)));
        if (wasSent || !standsAlone(turn.text, range)) return null;
        return { rule: 'other_users_data', message: turn.message, ...range, details: { form, owner, field } };
      }),
    );
  });
}
