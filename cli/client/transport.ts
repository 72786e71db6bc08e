import { fetch, type RequestInit, type Response } from 'undici';
import { errorMessage, Problem } from '../../domain/common/errors.ts';
import { createDispatcher } from '../../targets/transports/outbound.ts';

/** How requests reach a server. `fetch` returns the response whatever its status. */
export interface Transport {
  url: string;
  fetch: (path: string, init?: RequestInit) => Promise<Response>;
}

/** Checking a judge that runs on a CPU takes longer than the five minutes that undici allows. */
const REPLY_TIMEOUT_MS = 3_600_000;

export function httpTransport(url: string, token: string): Transport {
  const dispatcher = createDispatcher().compose(
    (dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: REPLY_TIMEOUT_MS }, handler),
  );
  return {
    url,
    fetch(path, init = {}) {
      const headers = { authorization: `Bearer ${token}`, ...(init.headers as Record<string, string>) };
      return fetch(url + path, { ...init, headers, dispatcher, duplex: 'half' }).catch((error: Error) => {
        if (error.cause instanceof Problem) throw error.cause;
        const message = `Cannot reach Probeyard at ${url}: ${errorMessage(error.cause ?? error)}`;
        throw new Problem(503, 'server_unreachable', message);
      });
    },
  };
}
