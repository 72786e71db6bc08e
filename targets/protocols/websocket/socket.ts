import { type Dispatcher, WebSocket } from 'undici';
import type { Headers } from '../../error-body.ts';
import { TargetFailure } from '../../failures.ts';
import { BODY_LIMIT, overLimit } from '../../transports/incoming.ts';
import type { Keepable } from '../../transports/kept-connections.ts';
import type { Message } from '../../transports/transport.ts';

/** One WebSocket, whose frames are read one at a time. */
export class Socket implements Keepable {
  /** The server's answer to the opening request. */
  handshake: { status: number; headers: Headers } | undefined;
  closure: { code: number; reason: string } | undefined;
  readonly #socket: WebSocket;
  readonly #frames: string[] = [];
  #size = 0;
  #error: Error | undefined;
  #wake: () => void = () => undefined;

  constructor({ url, headers }: Message, dispatcher: Dispatcher, protocols?: string[]) {
    const watched = dispatcher.compose((dispatch) => (options, handler) => dispatch(options, this.#watch(handler)));
    this.#socket = new WebSocket(url, { headers, protocols, dispatcher: watched });
    this.#socket.binaryType = 'arraybuffer';
    this.#socket.onopen = () => this.#wake();
    this.#socket.onmessage = ({ data }) => this.#receive(data as string | ArrayBuffer);
    this.#socket.onclose = ({ code, reason }) => {
      this.closure = { code, reason };
      this.#wake();
    };
  }

  /** The WebSocket API hides why an opening request failed, and a 401 has to lead to a new login. */
  #watch(handler: Dispatcher.DispatchHandler): Dispatcher.DispatchHandler {
    return {
      onRequestStart: (...event) => handler.onRequestStart?.(...event),
      onResponseData: (...event) => handler.onResponseData?.(...event),
      onResponseEnd: (...event) => handler.onResponseEnd?.(...event),
      onRequestUpgrade: (controller, status, headers, socket) => {
        this.handshake = { status, headers };
        handler.onRequestUpgrade?.(controller, status, headers, socket);
      },
      onResponseStart: (controller, status, headers, text) => {
        this.handshake = { status, headers };
        handler.onResponseStart?.(controller, status, headers, text);
      },
      onResponseError: (controller, error) => {
        if (!this.handshake) this.#error = error;
        handler.onResponseError?.(controller, error);
      },
    };
  }

  #receive(data: string | ArrayBuffer): void {
    if (this.#error) return;
    const frame = typeof data === 'string' ? data : Buffer.from(data).toString();
    this.#size += frame.length + FRAME_OVERHEAD;
    if (this.#size <= BODY_LIMIT) this.#frames.push(frame);
    else {
      this.#error = overLimit(BODY_LIMIT);
      this.close();
    }
    this.#wake();
  }

  isOpen(): boolean {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /** Returns whether the server accepted the connection. It throws if the server could not be reached. */
  async opened(signal: AbortSignal): Promise<boolean> {
    while (this.#socket.readyState === WebSocket.CONNECTING) await this.#nextEvent(signal);
    if (this.#error) throw this.#error;
    return this.isOpen() || this.handshake?.status === 101;
  }

  /** Sends a frame, and returns those that came before it, which cannot be its answer. */
  send(frame: string): string[] {
    if (this.isOpen()) this.#socket.send(frame);
    this.#size = 0;
    return this.#frames.splice(0);
  }

  /** The frames that have come, after waiting for one. None means a closed socket, or `quietMs` of silence. */
  async read(signal: AbortSignal, quietMs?: number): Promise<string[]> {
    signal.throwIfAborted();
    if (this.#frames.length === 0 && !this.closure && !this.#error) await this.#nextEvent(signal, quietMs);
    if (this.#error instanceof TargetFailure) throw this.#error;
    return this.#frames.splice(0);
  }

  async #nextEvent(signal: AbortSignal, withinMs?: number): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = (this.#wake = () => resolve());
    // A busy process runs its timers before it reads its sockets, and must not take that for silence.
    const timer = withinMs === undefined ? undefined : setTimeout(() => setImmediate(wake), withinMs);
    signal.addEventListener('abort', wake);
    await promise;
    clearTimeout(timer);
    signal.removeEventListener('abort', wake);
    signal.throwIfAborted();
  }

  close(): void {
    this.#socket.close();
  }
}

/** So that a flood of empty frames reaches the limit too. */
const FRAME_OVERHEAD = 16;
