import type { RequestListener } from 'node:http';
import express, { type ErrorRequestHandler, type Response } from 'express';
import { rateLimit } from 'express-rate-limit';
import helmet from 'helmet';
import { asProblem } from '../db/core/outage.ts';
import { Problem, quote } from '../domain/common/errors.ts';
import { packageFile } from '../runtime/package-files.ts';
import { createGatewayHandler } from '../gateway/http/routes.ts';
import { createTapHandler } from '../gateway/tap/handler.ts';
import type { Services } from '../services/services.ts';
import { ROUTES } from './routes/index.ts';
import { serveRoute } from './serve-route.ts';

const REQUESTS_A_MINUTE = 60_000;
const FAILED_SIGN_INS_A_MINUTE = 10;
/** Anyone can ask for one, and each calls the identity provider. */
const SIGN_ON_STEPS_A_MINUTE = 300;

/** The gateway under `/v1`, the tap under `/tap`, the REST API under `/api`, and the dashboard everywhere else. */
export function createApp(services: Services, { trustProxy }: { trustProxy: number }): RequestListener {
  const app = express();
  app.set('trust proxy', trustProxy).set('etag', false);
  app.use(securityHeaders());
  app.post(
    '/api/session',
    limit(FAILED_SIGN_INS_A_MINUTE, 'failed sign-ins', ({ statusCode }) => statusCode >= 400),
  );
  app.post(
    '/api/me/password',
    limit(FAILED_SIGN_INS_A_MINUTE, 'wrong passwords', ({ statusCode }) => statusCode === 400),
  );
  app.use('/api/sso/:step', limit(SIGN_ON_STEPS_A_MINUTE, 'steps of single sign-on'));
  app.use('/api', limit(REQUESTS_A_MINUTE, 'requests'), (_request, response, next) => {
    response.setHeader('cache-control', 'no-store');
    next();
  });
  for (const route of ROUTES) app[route.method](route.path, serveRoute(services, route));

  const dashboard = packageFile('dist', 'web');
  app.use(express.static(dashboard));
  app.get(/^\/(?!api\/)[^.]*$/, (_request, response) => response.sendFile('index.html', { root: dashboard }));
  app.use(({ method, path }) => {
    throw new Problem(404, 'unknown_route', `No route ${method} ${quote(path)}. /api/openapi.json lists them.`);
  });
  app.use(sendError(services));

  const gateway = createGatewayHandler(services.gateway, services.log);
  const tap = createTapHandler(services, services.log);
  return (request, response) => {
    const { url = '' } = request;
    void (url.startsWith('/v1/') ? gateway : url.startsWith('/tap/') ? tap : app)(request, response);
  };
}

const securityHeaders = () =>
  helmet({
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'self'"],
        imgSrc: ["'self'", 'data:'],
        objectSrc: ["'none'"],
        baseUri: ["'none'"],
        formAction: ["'self'"],
        frameAncestors: ["'none'"],
      },
    },
    // Whoever terminates TLS decides these, and browsers complain of the second over plain HTTP.
    strictTransportSecurity: false,
    crossOriginOpenerPolicy: false,
    originAgentCluster: false,
  });

/** With `counts`, only the requests whose reply it accepts are counted. */
const limit = (count: number, what: string, counts?: (response: Response) => boolean) =>
  rateLimit({
    windowMs: 60_000,
    limit: count,
    skipSuccessfulRequests: Boolean(counts),
    requestWasSuccessful: (_request, response) => !counts?.(response),
    legacyHeaders: false,
    standardHeaders: true,
    validate: false,
    handler: (_request, _response, next) =>
      next(
        new Problem(429, 'rate_limited', `More than ${count} ${what} in a minute from this address. Wait a minute.`),
      ),
  });

const sendError =
  ({ log }: Services): ErrorRequestHandler =>
  (error: Error & { status?: number }, request, response, _next) => {
    const fromExpress = !(error instanceof Problem) && error.status !== undefined && error.status < 500;
    const problem = fromExpress
      ? new Problem(error.status ?? 400, 'bad_request', 'The path cannot be served.')
      : asProblem(error);
    const { status, code, message } = problem;
    const about = { route: request.route?.path, campaign_id: /\/(cmp_[0-9a-f]{24})\b/.exec(request.path)?.[1] };
    if (status === 500 && !response.destroyed) log.error({ err: error, ...about }, 'request failed');
    if (response.headersSent)
      response.destroy(); // A download that breaks off must not look whole.
    else response.status(status).json({ error: { code, message } });
  };
