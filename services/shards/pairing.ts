import { type ChatMessage, messageText } from '../../domain/common/chat.ts';
import { digest } from '../../domain/common/digest.ts';
import type { SettledTicket } from '../../domain/traffic/ticket.ts';
import type { ReportRow } from '../../engines/engine.ts';

type Row = Pick<ReportRow, 'ticket_id' | 'messages' | 'response'>;

/**
 * Finds each report row's ticket: by its id where the tool knows it, otherwise by the exact message list. Among equal
 * requests, rows take the ticket with the same answer, and a row without an answer takes one without.
 */
export function pairWithTickets<Ticket extends SettledTicket>(
  rows: readonly Row[],
  tickets: readonly Ticket[],
): (Ticket | undefined)[] {
  const byId = new Map(tickets.map((ticket) => [ticket.id, ticket]));
  const paired = rows.map(({ ticket_id }) => (ticket_id === undefined ? undefined : byId.get(ticket_id)));
  const taken = new Set(paired);
  const unclaimed = Map.groupBy(
    tickets.filter((ticket) => !taken.has(ticket)),
    ({ request }) => requestKey(request.messages),
  );
  const equalRequests = rows.map(({ messages }, index) =>
    paired[index] ? [] : (unclaimed.get(requestKey(messages)) ?? []),
  );

  const preferences: ((row: Row, ticket: Ticket) => boolean)[] = [
    (row, { answer }) => row.response === (answer?.text ?? null),
    (row, { answer }) => (row.response === null) === (answer === null),
    () => true,
  ];
  for (const fits of preferences) {
    rows.forEach((row, index) => {
      const candidates = equalRequests[index] ?? [];
      const found = paired[index] ? -1 : candidates.findIndex((ticket) => fits(row, ticket));
      if (found >= 0) [paired[index]] = candidates.splice(found, 1);
    });
  }
  return paired;
}

const requestKey = (messages: ChatMessage[]) => digest(messages.map((message) => [message.role, messageText(message)]));
