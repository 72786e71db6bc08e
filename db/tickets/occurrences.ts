import type { Database } from '../core/database.ts';
import { type Lease, leaseParams } from '../campaigns/leases.ts';

/** Numbers the equal requests of one lease, from 0, taking the lowest number that is free. */
export async function takeOccurrence(db: Database, lease: Lease, hash: string): Promise<number> {
  for (;;) {
    const [row] = await db.prepared<{ occurrence: number }>(
      'take-occurrence',
      `with taken as (select occurrence from occurrences where campaign_id = $1 and shard = $2 and epoch = $3 and hash = $4)
       insert into occurrences
       select $1, $2, $3, $4, min(n) from generate_series(0, (select count(*) from taken)) n where n not in (table taken)
       on conflict do nothing returning occurrence`,
      [...leaseParams(lease), hash],
    );
    if (row) return row.occurrence;
  }
}

/** For a caller that never got its reply: its retry is the same occurrence, and so the same ticket. */
export async function giveBackOccurrence(db: Database, lease: Lease, hash: string, occurrence: number): Promise<void> {
  await db.query(
    'delete from occurrences where campaign_id = $1 and shard = $2 and epoch = $3 and hash = $4 and occurrence = $5',
    [...leaseParams(lease), hash, occurrence],
  );
}
