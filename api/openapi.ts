import { z } from 'zod';
import { VERSION } from '../runtime/package-files.ts';
import { ENGINES } from '../engines/registry.ts';
import { chatRequestSchema } from '../gateway/http/chat-request.ts';
import { campaignOptionsSchema } from '../services/campaigns/plan.ts';
import type { Route } from './route.ts';

const errorSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

export function toJsonSchema(schema: z.ZodType) {
  const { $schema, ...rest } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return rest;
}

const json = (schema: object) => ({ 'application/json': { schema } });
const failure = { description: 'An error', content: json({ $ref: '#/components/schemas/Error' }) };

export function openApiDocument(routes: readonly Route[]) {
  const paths: Record<string, Record<string, object>> = gatewayPaths();
  for (const route of routes)
    (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {})[route.method] = describeOperation(route);
  const options = ENGINES.map(
    (engine) => [`${engine.name}_options`, toJsonSchema(campaignOptionsSchema(engine))] as const,
  );
  return {
    openapi: '3.1.0',
    info: { title: 'Probeyard', version: VERSION, license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: { Error: toJsonSchema(errorSchema), ...Object.fromEntries(options) },
    },
  };
}

function describeOperation({ path, summary, role, body, query, status = 200 }: Route) {
  const { properties = {}, required = [] } = query ? toJsonSchema(query) : {};
  return {
    summary,
    tags: [path.split('/')[2] ?? 'health'],
    'x-role': role,
    ...(role === 'public' && { security: [] }),
    parameters: [
      ...Array.from(path.matchAll(/:(\w+)/g), ([, name]) => ({
        name,
        in: 'path',
        required: true,
        schema: { type: 'string' },
      })),
      ...Object.entries(properties).map(([name, schema]) => ({
        name,
        in: 'query',
        required: required.includes(name),
        schema,
      })),
      ...(status === 201
        ? [{ name: 'Idempotency-Key', in: 'header', schema: { type: 'string', maxLength: 255 } }]
        : []),
    ],
    ...(body && { requestBody: { content: json(toJsonSchema(body)) } }),
    responses: { [status]: { description: summary }, default: failure },
  };
}

function gatewayPaths() {
  const common = {
    tags: ['gateway'],
    'x-role': 'agent key or scan token',
    responses: { 200: { description: 'As in the OpenAI API' } },
  };
  const requestBody = { content: json(toJsonSchema(chatRequestSchema)) };
  return {
    '/v1/chat/completions': { post: { ...common, summary: 'Send a prompt, as a ticket', requestBody } },
    '/v1/models': { get: { ...common, summary: "The agent's model" } },
  };
}
