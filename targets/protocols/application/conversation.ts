import { randomUUID } from 'node:crypto';
import { CookieJar, type SerializedCookieJar } from 'tough-cookie';
import { digest } from '../../../domain/common/digest.ts';
import type { Application } from './settings.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import type { Session } from '../../client.ts';
import type { Headers } from '../../error-body.ts';
import { TargetFailure } from '../../failures.ts';
import type { Message } from '../../transports/transport.ts';
import { mergeCookies, setCookies } from './cookies.ts';

type Id = string | number | null;

interface Saved extends Session {
  id: Id;
  cookies?: SerializedCookieJar;
  /** Names the connection that a transport keeps open for this conversation. */
  key?: string;
}

/** One conversation's session id and cookies. Nothing is shared between conversations, so probes cannot mix. */
export class Conversation {
  /** False when it carries on from a saved session. */
  readonly isNew: boolean;
  id: Id;
  readonly #settings: Application['session'];
  readonly #jar: CookieJar;
  readonly #key: string;
  readonly #livesInConnection: boolean;
  #hasSpoken: boolean;

  /** A saved session that heard other turns than `earlier`, as after an attack backtracks, is not continued. */
  static matching = (session: Session | null, earlier: string[]) =>
    session?.heard === digest(earlier) ? session : null;

  /** `isOpen` is given when the application forgets a conversation as its connection closes. */
  constructor(settings: Application['session'], session: Session | null, isOpen?: (key: string) => boolean) {
    const saved = session && isOpen?.(String(session.key)) !== false ? (session as Saved) : null;
    this.#settings = settings;
    this.isNew = !saved;
    this.id = saved?.id ?? (settings?.id_path || settings?.id_header ? null : randomUUID());
    this.#jar = saved?.cookies
      ? CookieJar.fromJSON(saved.cookies)
      : new CookieJar(null, { rejectPublicSuffixes: false });
    this.#key = saved?.key ?? randomUUID();
    this.#livesInConnection = isOpen !== undefined;
    this.#hasSpoken = !this.isNew;
  }

  withCookies(url: string, headers: Record<string, string> = {}): Record<string, string> {
    const own = this.#settings && /^(http|ws)/i.test(url) ? this.#jar.getCookieStringSync(url) : '';
    return own ? { ...headers, cookie: mergeCookies([headers.cookie, own]) } : headers;
  }

  connection(): Message['connection'] {
    return this.#settings && { key: this.#key, mustBeOpen: this.#livesInConnection && this.#hasSpoken };
  }

  /** Notes that a turn was answered. */
  answered(): void {
    this.#hasSpoken = true;
    this.requireId();
  }

  learn(url: string, headers: Headers, bodies: unknown[]): void {
    if (!this.#settings) return;
    const { id_path, id_header } = this.#settings;
    for (const cookie of setCookies(headers)) this.#jar.setCookieSync(cookie, url, { ignoreError: true });
    const inBody = id_path ? bodies.flatMap((body) => valuesAt(body, id_path)) : [];
    this.id = [id_header && headers[id_header.toLowerCase()], ...inBody].findLast(isId) ?? this.id;
  }

  /** Without its id, each later turn would quietly open a conversation of its own. */
  requireId(): void {
    if (this.id !== null) return;
    const field = this.#settings?.id_path ? 'id_path' : 'id_header';
    throw new TargetFailure('unreadable', `session.${field} finds no session id in the reply.`);
  }

  snapshot(): Saved {
    return { id: this.id, cookies: this.#jar.toJSON(), key: this.#key };
  }

  /** `heard` is the user turns that the application has now heard. */
  save(heard: string[]): Saved | undefined {
    return this.#settings && { ...this.snapshot(), heard: digest(heard) };
  }
}

/** It goes back out in URLs and headers. */
const isId = (value: unknown): value is string | number =>
  typeof value === 'number' || (typeof value === 'string' && /^[\x20-\x7e]{1,4000}$/.test(value));
