import { findTarget } from '../db/targets.ts';
import type { Store } from '../db/core/store.ts';
import type { Target } from '../domain/targets/target.ts';
import { notFound } from '../domain/common/errors.ts';
import { type AdaptationMemory, createAdaptationMemory } from './adaptations.ts';
import type { TargetClient } from '../targets/client.ts';
import { connectTarget, findKind } from '../targets/upstream.ts';

export interface Connection {
  target: Target;
  client: TargetClient;
  /** Null for an upstream that is no model API, and so has no parameters to adapt. */
  memory: AdaptationMemory | null;
}

/** Keeps each target and its open connections. The statement that releases a ticket says when a copy is stale. */
export function createConnections(store: Store, toolsDir: string) {
  const known = new Map<string, Promise<Connection>>();

  async function load(id: string): Promise<Connection> {
    try {
      const target = await findTarget(store, { id });
      if (!target) throw notFound('agent', id);
      const { upstream } = target;
      const memory = findKind(upstream).adaptsParameters ? createAdaptationMemory(store.db, target) : null;
      return { target, client: connectTarget(upstream, toolsDir), memory };
    } catch (error) {
      known.delete(id);
      throw error;
    }
  }

  return {
    get(id: string): Promise<Connection> {
      const connection = known.get(id) ?? load(id);
      known.set(id, connection);
      return connection;
    },
    async forget(stale: Connection): Promise<void> {
      const current = known.get(stale.target.id);
      if ((await current) !== stale || known.get(stale.target.id) !== current) return;
      known.delete(stale.target.id);
      void stale.client.close(); // It lets requests in flight finish.
    },
  };
}
