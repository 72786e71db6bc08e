import { type Database, lock } from '../db/core/database.ts';
import { findCreation, insertCreation } from '../db/idempotency.ts';
import { digest, sha256 } from '../domain/common/digest.ts';
import { Problem } from '../domain/common/errors.ts';
import { label } from '../domain/common/fields.ts';
import { MASK } from '../domain/targets/connection.ts';
import { asRecord, isRecord } from '../domain/common/json.ts';

export const idempotencyKeySchema = label(255).optional();

/** The fields of a reply that are shown once, and so are not kept for a repeat. */
const SHOWN_ONCE = { token: undefined, secret: undefined, api_key: undefined };

function withoutSecrets(reply: unknown): object {
  const { tap, ...rest } = asRecord(reply);
  return { ...rest, ...SHOWN_ONCE, tap: isRecord(tap) ? { ...tap, key: MASK } : tap };
}

export interface Creation {
  user_id: string;
  key: string | undefined;
  /** All that was asked for. A repeat must ask for the same. */
  request: unknown;
}

/** Runs `create` once for each key of a user. A repeat waits for the first, and gets its reply. A failure is not kept. */
export function createOnce<Reply>(db: Database, creation: Creation, create: () => Promise<Reply>): Promise<Reply> {
  const { user_id, key: given, request } = creation;
  if (given === undefined) return create();
  // A request can hold a password, so its hash is salted with the key, which is itself stored only as a hash.
  const [key, request_hash] = [sha256(given), digest(given, request)];
  return db.transaction(async () => {
    await lock(db, `creation ${user_id} ${key}`);
    const earlier = await findCreation(db, user_id, key);
    if (earlier?.request_hash === request_hash) return earlier.reply as Reply;
    if (earlier) {
      const message = 'A different request with this idempotency key has already created something.';
      throw new Problem(409, 'idempotency_key_reused', message);
    }
    const reply = await create();
    await insertCreation(db, { user_id, key, request_hash, reply: withoutSecrets(reply) });
    return reply;
  });
}
