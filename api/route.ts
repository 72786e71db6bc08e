import type { Request, Response } from 'express';
import type { z } from 'zod';
import type { AuditEntry } from '../db/access/audit.ts';
import type { Principal, Role } from '../domain/common/principal.ts';
import type { Services } from '../services/services.ts';

type ParamNames<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamNames<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

export interface RouteCall<Path extends string, Access, Body, Query> {
  services: Services;
  principal: Access extends 'public' ? null : Principal;
  params: Record<ParamNames<Path>, string>;
  body: Body;
  query: Query;
  request: Request;
  response: Response;
  /** Adds to the audit entry. Never a secret, a prompt or an answer. */
  note(details: Record<string, unknown>): void;
  /** Says what the audit entry is about, where that is neither the path's id nor the reply's. */
  noteSubject(about: Pick<AuditEntry, 'subject' | 'subject_name'>): void;
  /** For a `slow` route: runs `work` and writes the audit entry in one transaction. */
  commit<T>(work: () => Promise<T>): Promise<T>;
}

/** What a route does. The same schemas validate its requests and describe it in OpenAPI. */
interface Operation<Path extends string, Access, Body, Query> {
  summary: string;
  /** The least role that may call it. A `public` route does its own checks, if it has any. */
  role: Access;
  /** The audit entry's action. Every route that is not a GET must have one, unless it changes nothing. */
  audit?: string;
  /** An audited route runs in one transaction with its entry, unless it is `slow`. Then it may call `commit`. */
  slow?: boolean;
  body?: z.ZodType<Body>;
  /** 1 unless stated. A route without `body` can read `request` as a stream. */
  bodyMegabytes?: number;
  query?: z.ZodType<Query>;
  status?: number;
  /** Returns the JSON reply, or nothing for a 204. It may write to `response` instead. */
  handle(call: RouteCall<Path, Access, Body, Query>): unknown;
}

export interface Route extends Operation<string, Role | 'public', unknown, unknown> {
  method: 'get' | 'post' | 'patch' | 'delete';
  path: string;
}

const define =
  (method: Route['method']) =>
  <Path extends string, Access extends Role | 'public', Body = undefined, Query = undefined>(
    path: Path,
    operation: Operation<Path, Access, Body, Query>,
  ) =>
    ({ method, path, ...operation }) as unknown as Route;

export const route = { get: define('get'), post: define('post'), patch: define('patch'), delete: define('delete') };
