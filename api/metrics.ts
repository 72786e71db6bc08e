import type { RequestListener } from 'node:http';
import type { Request } from 'express';
import type { Metrics } from '../services/maintenance/metrics.ts';

/** Serves `/metrics` to Prometheus, on a port of its own and without a token. */
export const metricsHandler =
  (metrics: Metrics): RequestListener =>
  (request, response) => {
    if (request.url?.split('?')[0] !== '/metrics') return void response.writeHead(404).end('Only /metrics is here.\n');
    metrics.scrape().then(
      (text) => response.writeHead(200, { 'content-type': metrics.contentType }).end(text),
      () => response.writeHead(500).end(),
    );
  };

/** Times each reply under its route's pattern. Its path would make a series of every id. */
export const timed =
  (metrics: Metrics, handle: RequestListener): RequestListener =>
  (request, response) => {
    const stop = metrics.timeRequest();
    response.once('finish', () => {
      const pattern: unknown = (request as Request).route?.path;
      const route = typeof pattern === 'string' ? pattern : request.url?.startsWith('/v1/') ? '/v1' : 'other';
      stop({ method: request.method, route, status: response.statusCode });
    });
    handle(request, response);
  };
