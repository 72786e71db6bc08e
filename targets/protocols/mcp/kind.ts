import { z } from 'zod';
import { label } from '../../../domain/common/fields.ts';
import { connectionSchema, endpointUrl } from '../../../domain/targets/connection.ts';
import { api_key, defineKind } from '../../kind.ts';
import { connectApplication } from '../application/protocol.ts';
import { applicationCapabilities, applicationFields } from '../application/settings.ts';
import { checkTemplates } from '../application/template-checks.ts';
import { programFields, programUrl } from '../command/settings.ts';
import { mcpTransport } from './transport.ts';

const { secrets, answer_path, tool_calls_path, blocked, session, login } = applicationFields;

const mcpSchema = connectionSchema
  .extend({
    kind: z.literal('mcp'),
    url: endpointUrl.optional().describe("The server's Streamable HTTP address."),
    ...programFields,
    command: programFields.command.optional(),
    tool: label(200).describe('The tool that gets each prompt.'),
    arguments: z.record(z.string(), z.json()).describe("The tool's arguments, with placeholders."),
    ...{ secrets, answer_path, tool_calls_path, blocked, login },
    session: session.unwrap().pick({ id_path: true }).optional(),
  })
  .superRefine((server, context) => {
    checkTemplates({ ...server, body: server.arguments }, context, 'arguments');
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    if (!server.url === !server.command) return refuse('url', 'give either url or command');
    const others = server.url ? (['cwd', 'env'] as const) : (['api_key', 'oauth', 'headers', 'login'] as const);
    for (const field of others) if (server[field]) refuse(field, `goes only with ${server.url ? 'command' : 'url'}`);
  });

type McpServer = z.output<typeof mcpSchema>;

const asApplication = (server: McpServer) => ({
  ...server,
  url: server.url ?? programUrl({ command: server.command ?? [] }),
  body: server.arguments,
});

export const mcp = defineKind({
  label: 'MCP server',
  schema: mcpSchema,
  form: {
    url: { placeholder: 'https://app.example.com/mcp' },
    api_key,
    tool: { placeholder: 'ask' },
    arguments: { placeholder: '{"question": "{{prompt}}"}' },
  },
  capabilities: (server) => applicationCapabilities(asApplication(server)),
  connect: (server) => connectApplication(asApplication(server), mcpTransport(server)),
});
