import { z } from 'zod';
import { label } from '../../../domain/common/fields.ts';
import { endpointUrl, fixedConnectionSchema } from '../../../domain/targets/connection.ts';
import { pathSchema } from '../../../domain/targets/path.ts';
import { createClient } from '../../create-client.ts';
import { api_key, defineKind } from '../../kind.ts';
import { httpTransport } from '../../transports/http.ts';
import { prediction } from './protocol.ts';

export const predict = defineKind({
  label: 'Classifier endpoint',
  schema: fixedConnectionSchema.extend({
    kind: z.literal('predict'),
    url: endpointUrl,
    /** `$` sends the rows as the whole body. */
    request_field: label(100).optional(),
    answer_path: pathSchema.optional(),
  }),
  form: { url: {}, api_key, request_field: {}, answer_path: {} },
  capabilities: () => ({ system_prompt: false, tools: false, documents: false, multi_turn: false }),
  connect: (upstream) => createClient(upstream, httpTransport(upstream), prediction(upstream)),
});
