import { api_key, defineKind } from '../../kind.ts';
import { httpTransport } from '../../transports/http.ts';
import { connectApplication } from './protocol.ts';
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
  connect: (upstream) => connectApplication(upstream, httpTransport(upstream)),
});
