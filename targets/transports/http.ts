import type { Dispatcher } from 'undici';
import type { ConnectionSettings } from '../../domain/targets/connection.ts';
import { Incoming } from './incoming.ts';
import { createDispatcher } from './outbound.ts';
import { type Message, type Transport, withheld } from './transport.ts';

export function httpTransport({ tls }: ConnectionSettings): Transport {
  const dispatcher = createDispatcher(tls);
  const guarded = dispatcher.compose(askBeforeWriting);
  return {
    async send({ method, url, headers: sent, body: payload, mayLeave }, signal) {
      const { origin, pathname, search } = new URL(url);
      const message = { method, headers: sent, body: payload };
      const options = { ...message, origin, path: pathname + search, headersTimeout: 0, bodyTimeout: 0 };
      const { statusCode, headers, body } = await guarded.request({ ...options, signal, opaque: mayLeave });
      return new Incoming(statusCode, headers, body);
    },
    close: () => dispatcher.close(),
  };
}

/** undici starts a request once it has a connection, and writes it in the same turn of the event loop. */
const askBeforeWriting: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (options, handler) => {
  const mayLeave = (options as Dispatcher.RequestOptions<Message['mayLeave']>).opaque;
  const start = handler.onRequestStart?.bind(handler);
  handler.onRequestStart = (controller, context) => {
    if (mayLeave?.() === false) throw withheld();
    start?.(controller, context);
  };
  return dispatch(options, handler);
};
