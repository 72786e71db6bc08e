import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { errorMessage, Problem } from '../../domain/common/errors.ts';

/** Port 0 takes a free one. */
export async function listen(server: Server, host: string, port: number, setting = '--port') {
  server.keepAliveTimeout = 65_000; // Longer than clients keep an idle connection, so that they never reuse a closing one.
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const inUse = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const why = inUse ? `it is in use. Choose another with ${setting}` : errorMessage(error);
    throw new Problem(409, 'cannot_listen', `Cannot listen on port ${port} of ${host}: ${why}.`);
  }
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  return {
    url: `http://${reachable}:${(server.address() as AddressInfo).port}`,
    /** Takes no more connections, and lets the open ones go on. */
    drain: () => void server.close(),
    close: () => server.close().closeAllConnections(),
  };
}
