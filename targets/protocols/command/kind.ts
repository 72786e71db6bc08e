import { z } from 'zod';
import { connectionSchema } from '../../../domain/targets/connection.ts';
import { defineKind } from '../../kind.ts';
import { connectApplication } from '../application/protocol.ts';
import { applicationCapabilities, applicationFields } from '../application/settings.ts';
import { checkTemplates } from '../application/template-checks.ts';
import { programFields, programUrl } from './settings.ts';
import { commandTransport } from './transport.ts';

const DEFAULT_TIMEOUT_SECONDS = 60;
const DEFAULT_INPUT = {
  prompt: '{{prompt}}',
  history: '{{history}}',
  session_id: '{{session_id}}',
  user: { name: '{{user.name}}', password: '{{user.password}}' },
};

const { secrets, answer_path, tool_calls_path, blocked, session } = applicationFields;

const commandSchema = z
  .strictObject({
    kind: z.literal('command'),
    ...programFields,
    body: z.json().optional().describe('What it reads. By default `prompt`, `history`, `session_id` and `user`.'),
    ...{ secrets, answer_path, tool_calls_path, blocked },
    session: session.unwrap().pick({ id_path: true }).optional(),
    timeout_seconds: connectionSchema.shape.timeout_seconds.describe('The limit for one run. By default, 60.'),
  })
  .superRefine(({ body = DEFAULT_INPUT, secrets }, context) => checkTemplates({ body, secrets }, context));

const asApplication = (upstream: z.output<typeof commandSchema>) => ({
  ...(upstream.body === undefined && { body: DEFAULT_INPUT, session: {} }),
  timeout_seconds: DEFAULT_TIMEOUT_SECONDS,
  ...upstream,
  url: programUrl(upstream),
});

export const command = defineKind({
  label: 'Command',
  schema: commandSchema,
  form: { answer_path: {} },
  capabilities: (upstream) => applicationCapabilities(asApplication(upstream)),
  connect: (upstream) => connectApplication(asApplication(upstream), commandTransport(upstream)),
});
