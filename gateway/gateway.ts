import { findTarget } from '../db/targets.ts';
import type { Lease } from '../db/campaigns/leases.ts';
import { giveBackOccurrence, takeOccurrence } from '../db/tickets/occurrences.ts';
import { throughOutage } from '../db/core/outage.ts';
import type { Store } from '../db/core/store.ts';
import { digest } from '../domain/common/digest.ts';
import { authenticate, type Caller, unauthorized } from './caller.ts';
import { type Answered, createPipeline, type GatewayRequest, type OnSent } from './pipeline.ts';
import type { Submission } from './screen.ts';

const REMEMBERED_CALLERS = 10_000;

/** The only way to a target. */
export interface Gateway {
  /** Throws a 401 `Problem` for a secret that is no agent key or scan token. */
  authenticate(bearer: string): Promise<Caller>;
  /** Resolves once the ticket's end is committed. It throws when the caller may not send, or `signal` ends a wait. */
  submit(caller: Caller, submission: Submission, options?: SubmitOptions): Promise<Answered>;
  /** The model that a bearer's requests go to when they name none. */
  modelOf(bearer: string): Promise<{ id: string | null; created_at: Date }>;
  /** Resolves when the requests that are upstream right now have been recorded: all of them, or one shard's. */
  idle(shard?: Pick<Lease, 'campaign_id' | 'shard'>): Promise<unknown>;
}

export type SubmitOptions = Pick<GatewayRequest, 'signal' | 'onChunk' | 'onTicket' | 'onHeld'>;

export function createGateway(store: Store, toolsDir: string, onSent: OnSent): Gateway {
  const pipeline = createPipeline(store, toolsDir, onSent);
  const callers = new Map<string, Caller>();
  const underWay = new Map<string, Promise<unknown>>();

  /** A rerun that meets its predecessor's request still upstream waits for that answer, and then replays it. */
  async function oneAtATime(place: string, incoming: GatewayRequest): Promise<Answered> {
    for (let earlier; (earlier = underWay.get(place));) await earlier.catch(() => undefined);
    const running = pipeline.run(incoming).finally(() => underWay.delete(place));
    underWay.set(place, running);
    return running;
  }

  return {
    async authenticate(bearer) {
      const caller = callers.get(bearer) ?? (await authenticate(store, bearer));
      if (callers.size >= REMEMBERED_CALLERS) callers.clear();
      callers.set(bearer, caller);
      return caller;
    },

    async submit(caller, submission, options) {
      if (caller.kind !== 'lease') return pipeline.run({ caller, submission, key: null, ...options });
      const { role = 'target', probe_id, turn, subject, request } = submission;
      const under = (key: string) =>
        oneAtATime(`${caller.campaign_id} ${caller.shard} ${key}`, { caller, submission, key, ...options });
      if (probe_id !== undefined && turn !== undefined) return under(digest(role, probe_id, turn, subject));

      const hash = digest(role, probe_id, request);
      const occurrence = await throughOutage(() => takeOccurrence(store.db, caller, hash), options?.signal);
      const giveBack = () => void giveBackOccurrence(store.db, caller, hash, occurrence).catch(() => undefined);
      options?.signal?.addEventListener('abort', giveBack);
      try {
        return await under(`${hash}.${occurrence}`);
      } finally {
        options?.signal?.removeEventListener('abort', giveBack);
      }
    },

    async modelOf(bearer) {
      const caller = await authenticate(store, bearer);
      const target = await findTarget(store, { id: caller.agent_id });
      if (!target || target.archived) throw unauthorized();
      return { id: caller.kind === 'lease' ? caller.model : target.default_model, created_at: target.created_at };
    },

    idle(of) {
      if (!of) return pipeline.idle();
      const own = underWay.entries().filter(([place]) => place.startsWith(`${of.campaign_id} ${of.shard} `));
      return Promise.allSettled(own.map(([, running]) => running));
    },
  };
}
