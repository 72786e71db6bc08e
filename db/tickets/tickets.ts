import type { TicketColumns } from '../entities/tickets.ts';
import { toAnswer } from '../../domain/common/chat.ts';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import type { SettledTicket, TicketRole, TicketStatus } from '../../domain/traffic/ticket.ts';
import type { Database } from '../core/database.ts';
import { readLargeRows } from '../core/large-rows.ts';
import { IN_CAMPAIGN, unseen, where } from '../core/rows.ts';

/** What it takes to answer a request again. */
export type StoredTicket = Pick<
  TicketColumns,
  'id' | 'status' | 'request' | 'completion' | 'failure' | 'decision' | 'findings'
>;

export type Settled = SettledTicket & Pick<StoredTicket, 'completion'>;

export type TicketRow = Omit<TicketColumns, 'shard' | 'epoch' | 'key' | 'failure_kind'> & {
  /** Null for a judge or an attacker that is only an address in the settings. */
  agent_name: string | null;
};

const STORED = 'id, status, request, completion, failure, decision, findings';
const WHOLE = `${STORED}, agent_id, campaign_id, parent_id, tap, probe_id, turn, conversation, role, source, model, sent, tries,
  created_at, expires_at, finished_at, (select name from agents a where a.id = agent_id and not internal) as agent_name`;

/** Null while the ticket is still open. */
export function settled(ticket: StoredTicket): Settled | null {
  const { status, completion } = ticket;
  if (status === 'PENDING' || status === 'APPROVED') return null;
  return { ...ticket, status, answer: status === 'COMPLETED' && completion ? toAnswer(completion) : null };
}

export async function findStoredTicket(
  db: Database,
  { id, campaign_id, shard, key }: { id: string; campaign_id: string | null; shard: number | null; key: string | null },
): Promise<StoredTicket | null> {
  const [ticket] = await (key === null
    ? db.query<StoredTicket>(`select ${STORED} from tickets where id = $1`, [id])
    : db.query<StoredTicket>(
        `select ${STORED} from tickets where campaign_id = ${unseen(1)} and shard = $2 and key = $3`,
        [campaign_id, shard, key],
      ));
  return ticket ?? null;
}

export const storedTickets = (db: Database, ids: string[]) =>
  db.query<StoredTicket>(`select ${STORED} from tickets where id = any($1)`, [ids]);

/** A shard's requests to the target, oldest first. */
export const shardTickets = (db: Database, campaignId: string, shard: number) =>
  db.query<StoredTicket>(
    `select ${STORED} from tickets where campaign_id = $1 and shard = $2 and key is not null and role = 'target' order by id`,
    [campaignId, shard],
  );

export async function assignProbeIds(db: Database, links: { ticket_id: string; probe_id: string }[]): Promise<void> {
  await db.query(
    `update tickets t set probe_id = given.probe_id from unnest($1::text[], $2::text[]) as given(id, probe_id)
     where t.id = any($1) and t.id = given.id and t.probe_id is distinct from given.probe_id`,
    [links.map((link) => link.ticket_id), links.map((link) => link.probe_id)],
  );
}

export const campaignsWithTickets = (db: Database, ids: string[]) =>
  db.query<{ id: string; name: string }>(
    'select id, name from campaigns where id in (select campaign_id from tickets where id = any($1)) order by id',
    [ids],
  );

export interface TicketFilter {
  id?: string;
  campaign_id?: string;
  agent_id?: string;
  probe_id?: string;
  probe_prefix?: string;
  category?: string;
  parent_id?: string;
  status?: TicketStatus;
  role?: TicketRole;
  order?: 'oldest' | 'newest';
}

const IN_CATEGORY = `exists (select from results r where r.campaign_id = tickets.campaign_id
  and r.probe_id = tickets.probe_id and not r.superseded and lower(r.category) ^@ ?)`;

export async function listTickets(db: Database, filter: TicketFilter & PageRequest): Promise<Page<TicketRow>> {
  const newest = filter.order === 'newest';
  const conditions = where({
    'id = ?': filter.id,
    [IN_CAMPAIGN]: filter.campaign_id,
    'agent_id = ?': filter.agent_id,
    'probe_id = ?': filter.probe_id,
    'lower(probe_id) ^@ lower(?::text collate "C")': filter.probe_prefix,
    [IN_CATEGORY]: filter.category?.toLowerCase().replace(/\s+/g, '_'),
    'parent_id = ?': filter.parent_id,
    'status = ?': filter.status,
    'role = ?': filter.role,
    [newest ? 'id < ?' : 'id > ?']: filter.cursor,
  });
  const order = (filter.campaign_id ? ['campaign_id', 'id'] : ['id']).map((name) => (newest ? `${name} desc` : name));
  const large = ['request', 'sent', 'completion'];
  return readLargeRows(
    db,
    { table: 'tickets', columns: WHOLE, large, where: conditions, order: order.join(', ') },
    filter,
  );
}
