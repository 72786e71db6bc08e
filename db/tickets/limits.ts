import { type Database, lock } from '../core/database.ts';

/** Books the target's next free moment. Returns the wait in milliseconds, or null if it would exceed `maxWaitMs`. */
export async function reserveSend(db: Database, targetId: string, perMinute: number, maxWaitMs: number) {
  const [row] = await db.prepared<{ wait: number }>(
    'reserve-send',
    `insert into rate_limits as r values ($1, clock_timestamp() + make_interval(secs => $2))
     on conflict (agent_id) do update set next_at = greatest(r.next_at, clock_timestamp()) + make_interval(secs => $2)
       where r.next_at <= clock_timestamp() + make_interval(secs => $3)
     returning (extract(epoch from next_at - clock_timestamp()) - $2) * 1000 as wait`,
    [targetId, 60 / perMinute, maxWaitMs / 1000],
  );
  return row ? Math.max(0, row.wait) : null;
}

export const HOLDING_SECONDS = 10;

export interface SlotClaim {
  campaignId: string;
  holder: string;
  cap: number;
  /** The most that the holder could be using right now. Its holding never drops below this. */
  keeping: number;
  wanted: number;
}

/** Shares a campaign's concurrency among processes, and returns how many slots this one may use. */
export function holdSlots(db: Database, { campaignId, holder, cap, keeping, wanted }: SlotClaim): Promise<number> {
  return db.transaction(async () => {
    await lock(db, `slots ${campaignId}`);
    const others = await db.query<{ slots: number; wanted: number }>(
      'select slots, wanted from slot_holdings where campaign_id = $1 and holder <> $2 and expires_at > now()',
      [campaignId, holder],
    );
    const even = cap / (others.length + 1);
    const spare = others.reduce((left, other) => left - Math.min(other.wanted, Math.ceil(even)), cap);
    const free = others.reduce((left, other) => left - other.slots, cap);
    const share = others.length === 0 ? cap : Math.min(wanted, Math.max(1, Math.floor(even), spare));
    const granted = Math.max(0, Math.min(share, free));
    await db.query(
      `insert into slot_holdings values ($1, $2, $3, $4, now() + make_interval(secs => $5))
       on conflict (campaign_id, holder) do update set slots = $3, wanted = $4, expires_at = excluded.expires_at`,
      [campaignId, holder, Math.max(granted, keeping), wanted, HOLDING_SECONDS],
    );
    return granted;
  });
}

export async function dropSlots(db: Database, campaignId: string, holder: string): Promise<void> {
  await db.query('delete from slot_holdings where campaign_id = $1 and (holder = $2 or expires_at < now())', [
    campaignId,
    holder,
  ]);
}
