import { quote } from '../../../domain/common/errors.ts';
import { isRecord, parseJson } from '../../../domain/common/json.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import { TargetFailure } from '../../failures.ts';
import { Incoming } from '../../transports/incoming.ts';
import { createKeptConnections } from '../../transports/kept-connections.ts';
import { createDispatcher } from '../../transports/outbound.ts';
import { type Message, type Transport, withheld } from '../../transports/transport.ts';
import { isExpected } from '../application/poll.ts';
import { UNASKED_EVENT } from '../application/reply.ts';
import type { WebSocketApplication } from './settings.ts';
import { Socket } from './socket.ts';

const DEFAULT_QUIET_SECONDS = 2;
/** Many servers greet a new connection at once, and the greeting must not pass for the answer. */
const GREETING_WAIT_MS = 100;
/** The close codes by which servers turn a token down. */
const UNAUTHORIZED = [1008, 3000, 4001, 4401];
const NORMAL_CLOSURES = [1000, 1005];
const USUAL_LAST_EVENT = /^((stream|message|response|answer|chat)[._:-]?)?(done|end|completed?|finish(ed)?)$/i;

/** Sends each turn as one frame, and returns the answer's frames as server-sent events. */
export function websocketTransport(application: WebSocketApplication): Transport {
  const dispatcher = createDispatcher(application.tls);
  const kept = createKeptConnections<Socket>();

  async function takeTurn(socket: Socket, isNew: boolean, message: Message, signal: AbortSignal): Promise<Incoming> {
    if (isNew && !(await socket.opened(signal))) return refusedHandshake(socket);
    const unasked = isNew ? await greet(socket, application, message.hello, signal) : [];
    if (message.mayLeave?.() === false) throw withheld();
    unasked.push(...socket.send(message.body ?? ''));
    const { frames, answered } = await readAnswer(socket, application, signal);
    if (!answered && socket.closure) {
      const { code, reason } = socket.closure;
      const said = `The WebSocket closed before the answer ended, with code ${code}${reason && ` ${quote(reason)}`}.`;
      if (application.login && UNAUTHORIZED.includes(code) && frames.length <= 1) return Incoming.of(401, {}, said);
      throw new TargetFailure('transient', said);
    }
    const events = [...unasked.map((frame) => toEvent(frame, UNASKED_EVENT)), ...frames.map((frame) => toEvent(frame))];
    return Incoming.of(200, { ...socket.handshake?.headers, 'content-type': 'text/event-stream' }, events.join(''));
  }

  return {
    isOpen: kept.isOpen,
    async send(message, signal) {
      const open = kept.take(message.connection);
      const socket = open ?? new Socket(message, dispatcher, application.subprotocols);
      try {
        const reply = await takeTurn(socket, !open, message, signal);
        kept.release(reply.status === 200 ? message.connection : undefined, socket);
        return reply;
      } catch (error) {
        socket.close();
        throw error;
      }
    },
    close: async () => void (await Promise.all([kept.close(), dispatcher.close()])),
  };
}

function refusedHandshake({ handshake }: Socket): Incoming {
  if (handshake && handshake.status >= 300) return Incoming.of(handshake.status, handshake.headers, '');
  throw new TargetFailure('model', 'url: the server answered, but did not open a WebSocket.');
}

async function greet(
  socket: Socket,
  { greeting }: WebSocketApplication,
  hello: string | undefined,
  signal: AbortSignal,
) {
  const frames = hello === undefined ? [] : socket.send(hello);
  try {
    for (let more = await socket.read(signal, greeting ? undefined : GREETING_WAIT_MS); more.length > 0;) {
      frames.push(...more.slice(0, 1000));
      more = frames.length < 1000 ? await socket.read(signal, GREETING_WAIT_MS) : [];
    }
  } catch (error) {
    if (!signal.aborted || !greeting) throw error;
    throw new TargetFailure('unreadable', 'greeting: the server sent none within timeout_seconds.');
  }
  return frames;
}

async function readAnswer(socket: Socket, application: WebSocketApplication, signal: AbortSignal) {
  const { end = {} } = application;
  const hasMarker = end.path !== undefined || end.text !== undefined;
  const quietSeconds = end.quiet_seconds ?? (hasMarker ? undefined : DEFAULT_QUIET_SECONDS);
  const frames: string[] = [];
  let lastPieceAt: number | undefined;
  for (;;) {
    // Silence counts from the last piece of the answer, so that heartbeats do not put the end off.
    const quietMs =
      quietSeconds && lastPieceAt ? Math.max(0, lastPieceAt + quietSeconds * 1000 - Date.now()) : undefined;
    const more = await socket.read(signal, quietMs).catch((error: unknown) => {
      throw signal.aborted && frames.length > 0 ? neverEnded(frames, lastPieceAt !== undefined) : error;
    });
    if (more.length === 0) {
      const isWhole = !socket.closure || NORMAL_CLOSURES.includes(socket.closure.code);
      return { frames, answered: isWhole && frames.length > 0 };
    }
    for (const frame of more) {
      if (frame.trim() === end.text) return { frames, answered: true };
      const json = parseJson(frame);
      const event = eventName(json);
      frames.push(frame);
      if (holdsAnswer(application, json)) lastPieceAt = Date.now();
      const isLast = end.path
        ? isExpected(valuesAt(json, end.path), end.value)
        : !application.end && lastPieceAt && (USUAL_LAST_EVENT.test(event ?? '') || valuesAt(json, 'done')[0] === true);
      const isRefusal = event === 'error' || (isRecord(json) && json.error) || isBlocked(application, json);
      if (isLast || isRefusal || frame.trim() === '[DONE]') return { frames, answered: true };
    }
  }
}

function holdsAnswer({ answer_path, tool_calls_path, stream }: WebSocketApplication, json: unknown): boolean {
  if (stream?.event && stream.event !== eventName(json)) return false;
  return !answer_path || [answer_path, tool_calls_path].some((path) => path && valuesAt(json, path).length > 0);
}

const isBlocked = ({ blocked }: WebSocketApplication, json: unknown) =>
  blocked?.path !== undefined && valuesAt(json, blocked.path).some(Boolean);

const neverEnded = (frames: string[], begun: boolean) =>
  new TargetFailure(
    'unreadable',
    `${begun ? 'end: no frame ended the answer' : 'answer_path: no frame held an answer'} within timeout_seconds. The last was ${frames.at(-1)}`,
  );

/** What `stream.event` selects by. */
const eventName = (json: unknown) =>
  [...valuesAt(json, 'type'), ...valuesAt(json, 'event')].find(
    (name): name is string => typeof name === 'string' && /^[^\r\n]+$/.test(name),
  );

const toEvent = (frame: string, name = eventName(parseJson(frame)) ?? 'message') =>
  `event: ${name}\n${frame.replace(/^|(?<=\n|\r(?!\n))/g, 'data: ')}\n\n`;
