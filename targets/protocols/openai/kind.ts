import { z } from 'zod';
import { label } from '../../../domain/common/fields.ts';
import { modelApiSchema } from '../../../domain/targets/connection.ts';
import { createClient } from '../../create-client.ts';
import { api_key, defineKind } from '../../kind.ts';
import { httpTransport } from '../../transports/http.ts';
import { azureChatCompletions, chatCompletions } from './protocol.ts';

export const openai = defineKind({
  label: 'OpenAI-compatible API',
  schema: modelApiSchema.extend({ kind: z.literal('openai') }),
  form: { base_url: { placeholder: 'http://localhost:11434/v1', hint: 'It usually ends in /v1.' }, api_key },
  adaptsParameters: true,
  connect: (upstream) => createClient(upstream, httpTransport(upstream), chatCompletions(upstream)),
});

export const azure = defineKind({
  label: 'Azure OpenAI',
  schema: modelApiSchema.extend({
    kind: z.literal('azure'),
    deployment: label().optional(),
    api_version: label(40).optional(),
  }),
  form: { base_url: { placeholder: 'https://NAME.openai.azure.com' }, api_key, deployment: {}, api_version: {} },
  adaptsParameters: true,
  connect: (upstream) => createClient(upstream, httpTransport(upstream), azureChatCompletions(upstream)),
});
