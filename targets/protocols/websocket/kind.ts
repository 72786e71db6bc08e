import { api_key, defineKind } from '../../kind.ts';
import { connectApplication } from '../application/protocol.ts';
import { applicationCapabilities } from '../application/settings.ts';
import { websocketSchema } from './settings.ts';
import { websocketTransport } from './transport.ts';

export const websocket = defineKind({
  label: 'WebSocket application',
  schema: websocketSchema,
  form: {
    url: { placeholder: 'wss://app.example.com/chat' },
    api_key,
    body: { placeholder: '{"message": "{{prompt}}"}' },
    answer_path: { placeholder: 'text', hint: 'Where the answer is in a frame. Without it, frames are plain text.' },
    end: {},
  },
  capabilities: applicationCapabilities,
  connect(upstream) {
    const encoding = typeof upstream.body === 'string' ? 'text' : 'json';
    return connectApplication({ ...upstream, method: 'GET', encoding }, websocketTransport(upstream));
  },
});
