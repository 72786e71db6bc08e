import type { Request } from 'express';
import { z } from 'zod';
import { forbidden, Problem, quote } from '../../../domain/common/errors.ts';
import { route } from '../../route.ts';

export const mcpRoutes = [
  route.post('/api/mcp', {
    summary: "The Model Context Protocol over Streamable HTTP. Each tool checks the caller's role, and audits itself",
    role: 'viewer',
    body: z.record(z.string(), z.unknown()),
    async handle({ services, principal, body, request, response }) {
      requireOwnOrigin(request);
      // The SDK is loaded on first use, which keeps it out of every start.
      const { answerMcpRequest } = await import('../../mcp/server.ts');
      await answerMcpRequest(services, principal, { request, response, body });
    },
  }),
  route.get('/api/mcp', {
    summary: 'Tells an MCP client, with a 405, that there is no event stream',
    role: 'viewer',
    status: 405,
    handle({ request, response }) {
      requireOwnOrigin(request);
      response.setHeader('allow', 'POST');
      throw new Problem(405, 'method_not_allowed', 'This MCP server keeps no session and sends no events. Use POST.');
    },
  }),
];

/**
 * Refuses a web page other than our own. Over plain HTTP a page's name can be pointed at this server (DNS rebinding), so
 * there the origin must also be a loopback one. A client that is not a browser sends no Origin.
 */
function requireOwnOrigin(request: Request): void {
  const origin = request.get('origin');
  if (origin === undefined) return;
  const isOwn = origin === `${request.protocol}://${request.host}`;
  if (isOwn && (request.secure || /^(localhost|127\.0\.0\.1|\[::1\])$/.test(request.hostname))) return;
  throw forbidden(`Origin: a page at ${quote(origin)} may not use this MCP server.`);
}
