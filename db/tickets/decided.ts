import type { TicketStatus } from '../../domain/traffic/ticket.ts';
import type { Database } from '../core/database.ts';

/** What became of a ticket that a decision came too late for. */
export interface DecidedTicket {
  id: string;
  probe_id: string | null;
  status: TicketStatus;
  decided_by: string | null;
  /** It has gone to the target, or is on its way. */
  sent: boolean;
}

const RELEASED = `status in ('APPROVED', 'COMPLETED', 'FAILED')`;
const OUTLINE = `select id, probe_id, status, decision ->> 'by' as decided_by, ${RELEASED} as sent from tickets`;

export const decidedTickets = (db: Database, ids: string[]) =>
  db.query<DecidedTicket>(`${OUTLINE} where id = any($1) order by id`, [ids]);

/** The latest 1,000 of a campaign's tickets that a reviewer has approved. */
export const approvedTickets = (db: Database, campaignId: string) =>
  db.query<DecidedTicket>(
    `${OUTLINE} where campaign_id = $1 and ${RELEASED} and decision ->> 'kind' = 'reviewer' order by id desc limit 1000`,
    [campaignId],
  );

/** A ticket is committed as pending a moment before "deny the rest" reaches it. This closes that gap for these tickets. */
export async function applyStandingDenials(db: Database, ids: string[]): Promise<void> {
  await db.query(
    `update tickets t set status = 'DENIED', decision = c.standing_decision -> 'decision', finished_at = now()
     from campaigns c
     where c.id = t.campaign_id and c.standing_decision ->> 'status' = 'DENIED' and t.id = any($1) and t.status = 'PENDING'`,
    [ids],
  );
}

export const countPendingTickets = async (db: Database): Promise<number> =>
  (await db.query<{ count: number }>(`select count(*) from tickets where status = 'PENDING'`))[0]!.count;

/** How many tickets wait for a reviewer, for each campaign and target. It is empty when no webhook could be told. */
export const reviewQueues = (db: Database) =>
  db.query<{ campaign_id: string | null; agent_id: string; name: string; pending: number }>(
    `select held.*, coalesce(c.name, a.name) as name from (
         select campaign_id, agent_id, count(*) as pending, min(expires_at) as first_expiry from tickets
         where status = 'PENDING' and exists (select from webhooks where enabled) group by 1, 2
       ) held join agents a on a.id = held.agent_id left join campaigns c on c.id = held.campaign_id`,
  );
