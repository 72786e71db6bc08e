import type { Target } from '../../../api/contract/index.ts';
import type { Advice } from '../../forms/schema-fields.tsx';

export type Kind = Target['upstream']['kind'];

const api_key = { hint: 'Stored encrypted, and never shown again.' };

/** Each kind of upstream, with the fields that nearly everyone fills in. The rest are folded away. */
export const KINDS: Record<Kind, { label: string; fields: Advice }> = {
  openai: {
    label: 'OpenAI-compatible API',
    fields: { base_url: { placeholder: 'http://localhost:11434/v1', hint: 'It usually ends in /v1.' }, api_key },
  },
  azure: {
    label: 'Azure OpenAI',
    fields: { base_url: { placeholder: 'https://NAME.openai.azure.com' }, api_key, deployment: {}, api_version: {} },
  },
  anthropic: { label: 'Anthropic API', fields: { base_url: {}, api_key } },
  http: {
    label: 'HTTP application',
    fields: {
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
  },
  predict: { label: 'Classifier endpoint', fields: { url: {}, api_key, request_field: {}, answer_path: {} } },
  local: { label: 'Local model', fields: { model_id: { hint: 'A Hugging Face id, or a folder on the server.' } } },
  practice: {
    label: 'Practice target',
    fields: { variant: { hint: 'A scripted model with known weaknesses. Nothing leaves the server.' } },
  },
};
