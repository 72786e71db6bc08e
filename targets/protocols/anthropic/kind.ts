import { z } from 'zod';
import { baseUrl, fixedConnectionSchema } from '../../../domain/targets/connection.ts';
import { parameterRulesSchema } from '../../../domain/targets/parameters.ts';
import { createClient } from '../../create-client.ts';
import { api_key, defineKind } from '../../kind.ts';
import { httpTransport } from '../../transports/http.ts';
import { anthropicMessages } from './protocol.ts';

export const anthropic = defineKind({
  label: 'Anthropic API',
  schema: fixedConnectionSchema.extend({
    kind: z.literal('anthropic'),
    parameters: parameterRulesSchema.optional(),
    base_url: baseUrl.default('https://api.anthropic.com'),
    api_version: z.iso.date().optional(),
  }),
  form: { base_url: {}, api_key },
  adaptsParameters: true,
  connect: (upstream) => createClient(upstream, httpTransport(upstream), anthropicMessages(upstream)),
});
