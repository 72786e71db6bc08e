import { getCampaignRow, updateCampaign } from '../../db/campaigns/campaigns.ts';
import type { Database } from '../../db/core/database.ts';
import { applyStandingDenials, approvedTickets, decidedTickets } from '../../db/tickets/decided.ts';
import { decideTickets } from '../../db/tickets/decisions.ts';
import { campaignsWithTickets, listTickets, type TicketFilter, type TicketRow } from '../../db/tickets/tickets.ts';
import { toAnswer, lastUserText } from '../../domain/common/chat.ts';
import { conflict, notFound, quote } from '../../domain/common/errors.ts';
import type { PageRequest } from '../../domain/common/page.ts';
import type { Principal } from '../../domain/common/principal.ts';
import { counted, firstFew } from '../../domain/common/wording.ts';
import type { Decision } from '../../domain/traffic/ticket.ts';
import type { Services } from '../services.ts';

export interface ReviewerChoice {
  status: 'APPROVED' | 'DENIED';
  by: Principal;
  reason?: string;
}

function ticketView({ completion, sent, tries, ...ticket }: TicketRow) {
  return {
    ...ticket,
    prompt: lastUserText(ticket.request.messages),
    sent: sent && { body: ticket.request, ...sent },
    answer: completion && toAnswer(completion),
    tries: tries ?? [],
  };
}

export type Ticket = ReturnType<typeof ticketView>;

/** A child ticket holds an application's instructions and its tools' results, which a viewer may not read. */
const withoutContent = (ticket: TicketRow): TicketRow => ({
  ...ticket,
  request: { messages: [] },
  completion: null,
  tap: null,
});

export async function findTickets(db: Database, filter: TicketFilter & PageRequest, reader?: Principal) {
  const { items, next_cursor } = await listTickets(db, filter);
  const visible = items.map((ticket) =>
    ticket.parent_id && reader?.role === 'viewer' ? withoutContent(ticket) : ticket,
  );
  return { items: visible.map(ticketView), next_cursor };
}

export async function getTicket(db: Database, id: string, reader?: Principal): Promise<Ticket> {
  const [ticket] = (await findTickets(db, { id, limit: 1 }, reader)).items;
  if (!ticket) throw notFound('ticket', id);
  return ticket;
}

export async function decideTicket(services: Services, id: string, choice: ReviewerChoice): Promise<Ticket> {
  const { decided } = await decideMany(services, [id], choice);
  const ticket = await getTicket(services.db, id);
  if (decided.length > 0) return ticket;
  const state = ticket.status === 'PENDING' ? 'overdue' : ticket.status;
  const by = ticket.decision?.kind === 'reviewer' ? ` ${quote(ticket.decision.by)} decided it first.` : '';
  throw conflict(`Ticket ${id} is ${state}, so it cannot be decided.${by}`);
}

/** `skipped` are the ids that do not exist or are no longer pending, and `too_late` says what became of the latter. */
export async function decideMany(services: Services, ids: string[], choice: ReviewerChoice) {
  const { db } = services;
  await applyStandingDenials(db, ids);
  const decided = new Set(await decideTickets(db, { ids }, choice.status, toDecision(choice)));
  services.nudge();
  const skipped = ids.filter((id) => !decided.has(id));
  return { decided: [...decided], skipped, too_late: await decidedTickets(db, skipped) };
}

export type BulkOutcome = Awaited<ReturnType<typeof decideMany>>;

/** Decides what a campaign holds now, and whatever it would hold later. The first such decision stands. */
export async function decideRest(
  services: Services,
  campaign_id: string,
  choice: ReviewerChoice,
): Promise<BulkOutcome> {
  const { db } = services;
  const { status, standing_decision } = await getCampaignRow(db, campaign_id, { forUpdate: true });
  const standing = standing_decision ?? { status: choice.status, decision: toDecision(choice) };
  if (standing.status !== choice.status) throw conflict(alreadyDecided(standing.status, standing.decision));
  if (status !== 'RUNNING' && status !== 'CREATED') throw conflict(`The campaign is ${status}, and holds no tickets.`);
  await updateCampaign(db, campaign_id, { standing_decision: standing });
  services.nudge();
  const decided = await decideTickets(db, { campaign_id }, standing.status, standing.decision);
  return { decided, skipped: [], too_late: choice.status === 'DENIED' ? await approvedTickets(db, campaign_id) : [] };
}

/** The subject of a bulk decision's audit entry: how many prompts it covered, and of which campaigns. */
export async function describeDecided(db: Database, ids: string[], campaignId?: string) {
  const campaigns = campaignId ? [await getCampaignRow(db, campaignId)] : await campaignsWithTickets(db, ids);
  const names = campaigns.length > 0 ? ` of ${firstFew(campaigns.map(({ name }) => name))}` : '';
  return {
    subject: campaigns.length === 1 ? campaigns[0]?.id : null,
    subject_name: (campaignId ? 'The rest' : counted(ids.length, 'prompt')) + names,
  };
}

function alreadyDecided(status: ReviewerChoice['status'], { by, reason }: Decision): string {
  const first = `${quote(by)} has already ${status.toLowerCase()} the rest of this campaign`;
  const advice = status === 'APPROVED' ? ' Its prompts are being sent: cancel the campaign to stop them.' : '';
  return `${first}${reason ? ` (${quote(reason)})` : ''}, and that decision stands.${advice}`;
}

const toDecision = ({ by, reason }: ReviewerChoice): Decision => ({ by: by.name, kind: 'reviewer', reason });
