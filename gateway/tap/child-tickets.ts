import { haltCampaign } from '../../db/campaigns/leases.ts';
import type { Database } from '../../db/core/database.ts';
import { newId } from '../../db/core/ids.ts';
import { throughOutage } from '../../db/core/outage.ts';
import { interruptTurn } from '../../db/tap/conversations.ts';
import { createTicketWriter, findRefusal, type NewTicket, type TicketEnd } from '../../db/tickets/writes.ts';
import { Problem } from '../../domain/common/errors.ts';
import type { TapRecord } from '../../domain/tap/model-call.ts';
import { toChatCompletion } from '../../domain/tap/protocols/chat-completions.ts';
import type { ModelReply } from '../../domain/tap/protocols/protocol.ts';
import { type Step, toChatRequest } from '../../domain/tap/steps.ts';
import type { Failure } from '../../domain/traffic/ticket.ts';
import { budgetCause } from '../halts.ts';
import type { Attribution } from './attribute.ts';
import type { TappedTarget } from './tapped-targets.ts';

/** What it takes to finish a child ticket. */
export type ChildHandle = Pick<NewTicket, 'id' | 'epoch'> & { tap: TapRecord };

export type ChildEnd = { started: Date; status: number | null; tap?: TapRecord } & (
  { reply: ModelReply; failure?: undefined } | { failure: Failure; reply?: undefined }
);

/** The target was changed since this process read it. */
export class StaleTarget extends Error {}

/** Records the calls that an application makes for a probe. They take no slot, because their parent holds one. */
export function createChildTickets(db: Database) {
  const writer = createTicketWriter(db);
  const mask = ({ secrets }: TappedTarget, steps: Step[]) =>
    steps.map((step) => ({ ...step, text: secrets.message(step.text) }));

  /** Fails the probe's turn too, since an application may hide the error behind an apology, which would pass for a refusal. */
  async function turnAway({ conversation }: Attribution, why: string): Promise<never> {
    await interruptTurn(db, conversation.token, why);
    throw new Problem(400, 'probe_stopped', why);
  }

  return {
    turnAway,

    /** Commits the ticket, or throws when its campaign may not send. */
    async open(
      tapped: TappedTarget,
      owner: Attribution,
      model: string,
      steps: Step[],
      tap: TapRecord,
    ): Promise<ChildHandle> {
      const { campaign_id, shard, epoch, ticket_id: parent_id, probe_id } = owner.conversation;
      const { id: agent_id, revision } = tapped.target;
      const child: NewTicket = {
        ...{ id: newId('tkt'), agent_id, revision, token_id: null, campaign_id, shard, epoch, parent_id, probe_id },
        ...{ key: null, turn: null, conversation: null, role: 'target', source: 'tap', status: 'APPROVED' },
        ...{ findings: [], decision: null, ttl_seconds: null, tap: maskRecord(tapped, tap) },
        model: model
          .replace(/\p{Cc}/gu, '')
          .slice(0, 200)
          .toWellFormed(),
        request: { model, ...toChatRequest(mask(tapped, steps)) },
      };
      if (await writer.insert(child)) return { id: child.id, epoch, tap };
      const refusal = await findRefusal(db, child);
      if (refusal === 'stale') throw new StaleTarget();
      if (refusal?.startsWith('max_')) await haltCampaign(db, campaign_id, budgetCause(refusal));
      return turnAway(owner, 'This call was made for a security test that has stopped.');
    },

    /** Commits the end. Nothing may be relayed before this returns. */
    async finish(tapped: TappedTarget, { id, epoch, ...child }: ChildHandle, end: ChildEnd): Promise<void> {
      const { started, status, reply, failure = null, tap = child.tap } = end;
      const { prompt_tokens = 0, completion_tokens = 0 } = reply?.usage ?? {};
      const { input_per_million = 0, output_per_million = 0 } = tapped.target.prices ?? {};
      const duration_ms = Date.now() - started.getTime();
      const ticketEnd: TicketEnd = {
        ...{ id, epoch, findings: [], sent: null, prompt_tokens, completion_tokens },
        failure: failure && describeFailure(tapped, failure),
        tap: maskRecord(tapped, tap),
        status: reply ? 'COMPLETED' : 'FAILED',
        completion: reply ? toChatCompletion({ ...reply, steps: mask(tapped, reply.steps) }) : null,
        failure_kind: failure?.kind ?? null,
        tries: [{ started_at: started.toISOString(), duration_ms, status, failure: failure?.kind }],
        cost: (prompt_tokens * input_per_million + completion_tokens * output_per_million) / 1e6,
      };
      if (!(await throughOutage(() => writer.finish(ticketEnd))))
        throw new Problem(400, 'probe_stopped', 'The security test that this call was made for began again.');
    },
  };
}

const maskRecord = ({ secrets }: TappedTarget, tap: TapRecord): TapRecord => ({
  ...tap,
  reviews: tap.reviews?.map(({ breach, ...review }) => ({
    ...review,
    breach: breach && { ...breach, detail: secrets.message(breach.detail) },
  })),
});

function describeFailure({ secrets, target }: TappedTarget, failure: Failure): Failure {
  const what = target.tap.upstream.kind === 'mcp' ? 'MCP server' : 'model';
  const message = `The application's ${what}, behind the tap: ${secrets.message(failure.message)}`;
  return {
    ...failure,
    message: message
      .replace(/[\p{Cc}\s]+/gu, ' ')
      .slice(0, 600)
      .toWellFormed(),
  };
}
