import { type ChatRequest, messageText } from '../../domain/common/chat.ts';
import { errorMessage } from '../../domain/common/errors.ts';
import { type LocalModel, localModelSchema } from '../../domain/evaluation/local-model.ts';
import type { Failure } from '../../domain/traffic/ticket.ts';
import type { TargetClient } from '../client.ts';
import { envelope } from '../completion.ts';
import { defineKind } from '../kind.ts';
import { PythonError } from '../../runtime/python/bridge.ts';
import { type Generation, withModel } from './models.ts';

const DEFAULT_MAX_TOKENS = 256;

export const local = defineKind({
  label: 'Local model',
  schema: localModelSchema,
  form: { model_id: { hint: 'A Hugging Face id, or a folder on the server.' } },
  capabilities: () => ({ tools: false }),
  connect: localTarget,
});

/** A target that answers from Hugging Face weights. It loads them when needed, so a campaign survives a restart. */
export function localTarget(model: LocalModel, toolsDir: string): TargetClient {
  return {
    stateful: false,
    close: () => Promise.resolve(), // Weights are shared between targets, and are freed when idle.
    async send({ request }) {
      const body = toGeneration(request);
      const sent = { method: 'GENERATE', url: `local:${model.model_id}`, headers: {}, body };
      if (request.tools?.length) {
        return { sent, status: null, failure: { kind: 'rejected', message: 'A local model takes no tools.' } };
      }
      try {
        const { text, finish_reason, ...usage } = await withModel(model, toolsDir, (bridge) =>
          bridge.call('generate', body),
        );
        return {
          sent,
          status: 200,
          completion: {
            ...envelope(request),
            model: model.model_id,
            choices: [{ index: 0, finish_reason, message: { role: 'assistant', content: text } }],
            usage: { ...usage, total_tokens: usage.prompt_tokens + usage.completion_tokens },
          },
        };
      } catch (error) {
        return { sent, status: null, failure: toFailure(error) };
      }
    },
  };
}

function toGeneration({ messages, max_tokens, max_completion_tokens, temperature }: ChatRequest): Generation {
  return {
    messages: messages.map((message) => ({
      role: message.role === 'developer' ? 'system' : message.role,
      content: messageText(message).toWellFormed(),
    })),
    max_tokens: Number(max_completion_tokens ?? max_tokens ?? DEFAULT_MAX_TOKENS),
    temperature: Number(temperature ?? 0),
  };
}

/** An error while generating is that prompt's. Weights that do not load, or a process that dies, end the campaign. */
const toFailure = (error: unknown): Failure => ({
  kind: error instanceof PythonError ? 'rejected' : 'model',
  message: errorMessage(error),
});
