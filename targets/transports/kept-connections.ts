import { TargetFailure } from '../failures.ts';
import type { Message } from './transport.ts';

/** Most conversations have one turn, and nothing says when one is over, so few connections wait, and not for long. */
const MAX_IDLE = 32;
const IDLE_MS = 60_000;

export interface Keepable {
  isOpen(): boolean;
  close(): unknown;
}

/** Connections that wait for their conversation's next turn. One that is lost costs only a replay of earlier turns. */
export function createKeptConnections<Connection extends Keepable>() {
  const idle = new Map<string, { connection: Connection; timer: NodeJS.Timeout }>();
  let closed = false;

  function remove(key: string): Connection | undefined {
    const kept = idle.get(key);
    idle.delete(key);
    clearTimeout(kept?.timer);
    return kept?.connection;
  }

  return {
    isOpen: (key: string) => idle.get(key)?.connection.isOpen() ?? false,

    /** The conversation's connection, or undefined when a new one is to be opened. */
    take(wanted: Message['connection']): Connection | undefined {
      const connection = wanted && remove(wanted.key);
      if (connection?.isOpen()) return connection;
      if (wanted?.mustBeOpen) throw new TargetFailure('transient', 'The connection closed between two turns.');
      return undefined;
    },

    /** Keeps a connection after its turn, or closes it when the conversation needs none. */
    release(wanted: Message['connection'], connection: Connection): void {
      if (!wanted || closed) return void connection.close();
      const timer = setTimeout(() => void remove(wanted.key)?.close(), IDLE_MS).unref();
      idle.set(wanted.key, { connection, timer });
      for (const key of [...idle.keys()].slice(0, -MAX_IDLE)) remove(key)?.close();
    },

    async close(): Promise<void> {
      closed = true;
      await Promise.allSettled([...idle.keys()].map((key) => remove(key)?.close()));
    },
  };
}
