import type { Database } from './database.ts';
import type { Keyring } from './keyring.ts';

/** The database, and the keys to what is encrypted in it. */
export interface Store {
  db: Database;
  keys: Keyring;
}
