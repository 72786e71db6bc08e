import { createClient } from '../../create-client.ts';
import { api_key, defineKind } from '../../kind.ts';
import { httpTransport } from '../../transports/http.ts';
import { requestTemplate } from './protocol.ts';
import { applicationCapabilities, applicationSchema } from './settings.ts';

export const application = defineKind({
  label: 'HTTP application',
  schema: applicationSchema,
  form: {
    url: { placeholder: 'https://app.example.com/chat' },
    api_key,
    body: {
      placeholder: '{"message": "{{prompt}}"}',
      hint: 'JSON, with {{prompt}} or {{messages}} where the probe goes.',
    },
    answer_path: {
      placeholder: 'reply.text',
      hint: 'Where the answer is in the reply. Without it, the whole reply is the answer.',
    },
  },
  capabilities: applicationCapabilities,
  // Its headers are templates, which the protocol fills in for each request.
  connect: (upstream) =>
    createClient({ ...upstream, headers: undefined }, httpTransport(upstream), requestTemplate(upstream)),
});
