import type { RequestHandler } from 'express';
import { z } from 'zod';
import { parse } from '../domain/common/errors.ts';
import { jsonBodyReader } from '../gateway/http/json-body.ts';
import { type AuditEntry, findSubjectName, recordAudit } from '../db/access/audit.ts';
import { createOnce, idempotencyKeySchema } from '../services/idempotency.ts';
import type { Services } from '../services/services.ts';
import { authorise } from './auth.ts';
import type { Route } from './route.ts';

const NO_QUERY = z.object({});

/** Authorises, validates, runs and audits one route. No body is read before the caller is known. */
export function serveRoute(services: Services, route: Route): RequestHandler {
  const { db } = services;
  const readBody = jsonBodyReader(route.bodyMegabytes ?? 1);

  return async (request, response) => {
    const principal = route.role === 'public' ? null : await authorise(db, request, route.role);
    const filled = Object.entries(request.query).filter(([, value]) => value !== '');
    const query = parse(route.query ?? NO_QUERY, Object.fromEntries(filled));
    const body = route.body && parse(route.body, await readBody(request));
    const params = request.params as Record<string, string>;

    const details: Record<string, unknown> = {};
    // What is deleted has no name afterwards.
    const about: Pick<AuditEntry, 'subject' | 'subject_name'> =
      route.method === 'delete' ? { subject_name: await findSubjectName(db, params.id) } : {};
    let audited = false;
    const withAudit = async <T>(work: () => Promise<T>) => {
      const result = await work();
      if (route.audit && principal && !audited) {
        const made = result as { id?: string; group_id?: string } | undefined;
        const subject = params.id ?? made?.id ?? made?.group_id;
        await recordAudit(db, { actor: principal.name, action: route.audit, subject, ...about, details });
      }
      return result;
    };
    const creation = {
      user_id: principal?.id ?? '',
      key:
        route.status === 201
          ? parse(idempotencyKeySchema, request.get('idempotency-key'), 'Idempotency-Key')
          : undefined,
      request: [request.originalUrl, body ?? request.get('content-length')],
    };
    const commit = <T>(work: () => Promise<T>) =>
      db.transaction(async () => {
        const result = await createOnce(db, creation, () => withAudit(work));
        audited = true;
        return result;
      });
    const note = (more: object) => void Object.assign(details, more);
    const noteSubject = (given: typeof about) => void Object.assign(about, given);
    const handle = async () =>
      route.handle({ services, principal, params, body, query, request, response, note, noteSubject, commit });

    const result = await (route.audit && !route.slow ? commit(handle) : handle());
    if (route.audit && !audited) await commit(async () => result);
    if (response.headersSent) return;
    if (result === undefined) response.status(204).end();
    else response.status(route.status ?? 200).json(result);
  };
}
