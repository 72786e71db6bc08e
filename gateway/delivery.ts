import type { StoredTicket } from '../db/tickets/tickets.ts';
import type { TicketRole, UpstreamTry } from '../domain/traffic/ticket.ts';
import type { Call } from '../targets/client.ts';
import type { Connection } from './connections.ts';
import type { Thread } from './sessions.ts';

/** A released ticket, with all that it takes to send it to its target. */
export interface Delivery extends Connection {
  ticket: Pick<StoredTicket, 'id' | 'request' | 'findings'>;
  thread: Thread;
  /** The lease's epoch, for a campaign's ticket. */
  epoch: number | null;
  campaign_id: string | null;
  role: TicketRole;
  isConnectionTest: boolean;
  /** Ends a wait. It never ends a request that is on the wire, whose answer has been paid for. */
  signal: AbortSignal | undefined;
  onChunk: Call['onChunk'];
  onFirstTry?: (ended: UpstreamTry) => void;
  /** Throws if the caller has lost the right to send while it waited. */
  confirm(): Promise<void>;
  /** False when the process has stood still since that right was last checked. */
  confirmed(): boolean;
}
