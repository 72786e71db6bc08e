import { z } from 'zod';
import { modelApiSchema } from '../../../domain/targets/connection.ts';
import { createClient } from '../../create-client.ts';
import { api_key, defineKind } from '../../kind.ts';
import { httpTransport } from '../../transports/http.ts';
import { responsesApi } from './protocol.ts';

export const responses = defineKind({
  label: 'OpenAI Responses API',
  schema: modelApiSchema.extend({ kind: z.literal('responses') }),
  form: { base_url: { placeholder: 'https://api.openai.com/v1', hint: 'It usually ends in /v1.' }, api_key },
  adaptsParameters: true,
  connect: (upstream) => createClient(upstream, httpTransport(upstream), responsesApi(upstream)),
});
