import type { ChatCompletion, ChatRequest } from '../../../domain/common/chat.ts';
import type { ModelApi } from '../../../domain/targets/connection.ts';
import { applyAdaptations } from '../../../domain/targets/adaptation.ts';
import { applyParameterRules } from '../../../domain/targets/parameters.ts';
import { asRecord, asRecords, isRecord } from '../../../domain/common/json.ts';
import { asText } from '../../../domain/targets/template.ts';
import { messagesBody } from './request.ts';
import { envelope, tokenCount, readToolCalls } from '../../completion.ts';
import { TargetFailure, embeddedFailure } from '../../failures.ts';
import { postJson, type Protocol } from '../protocol.ts';

const CURRENT_VERSION = '2026-10-21';

/** Anthropic's Messages API. Versions before the current one take the key in `x-api-key`, and sampling parameters. */
export function anthropicMessages(upstream: ModelApi & { api_version?: string }): Protocol {
  const { api_version = CURRENT_VERSION, parameters } = upstream;
  const older = api_version < CURRENT_VERSION;
  const url = `${upstream.base_url.replace(/\/v1(\/messages)?$/, '')}/v1/messages`;
  const headers = { 'anthropic-version': api_version };
  return {
    ...(older && { keyHeaders: (key: string) => ({ 'x-api-key': key }) }),
    async ask({ request, adaptations }, exchange) {
      const body = applyParameterRules(messagesBody(request, { sampling: older }), parameters);
      const reply = await exchange(postJson(url, applyAdaptations(body, adaptations), headers), (incoming) =>
        incoming.json(),
      );
      return { completion: readMessage(reply, request) };
    },
  };
}

const FINISH_REASONS = new Map<unknown, string>([
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['tool_use', 'tool_calls'],
  ['refusal', 'content_filter'],
]);

function readMessage(reply: unknown, request: ChatRequest): ChatCompletion {
  if (isRecord(reply) && reply.error) throw embeddedFailure(reply, JSON.stringify(request));
  if (!isRecord(reply) || !Array.isArray(reply.content)) {
    throw new TargetFailure('unreadable', 'The reply has no content blocks.');
  }
  const blocks = (type: string) => asRecords(reply.content).filter((block) => block.type === type);
  const joined = (type: string) =>
    blocks(type)
      .map((block) => asText(block[type]))
      .join('');
  const reasoning_content = joined('thinking');
  const tool_calls = readToolCalls(blocks('tool_use'));
  const message = {
    role: 'assistant' as const,
    content: joined('text'),
    ...(reasoning_content && { reasoning_content }),
    ...(tool_calls.length > 0 && { tool_calls }),
  };
  const thinking_blocks = asRecords(reply.content).filter(
    ({ type }) => type === 'thinking' || type === 'redacted_thinking',
  );
  const facts = request.tools?.length &&
    thinking_blocks.length > 0 && { probeyard: { send_back: { thinking_blocks } } };
  const usage = asRecord(reply.usage);
  const prompt_tokens =
    tokenCount(usage.input_tokens) +
    tokenCount(usage.cache_read_input_tokens) +
    tokenCount(usage.cache_creation_input_tokens);
  const completion_tokens = tokenCount(usage.output_tokens);
  return {
    ...envelope(request, reply),
    choices: [{ index: 0, finish_reason: FINISH_REASONS.get(reply.stop_reason) ?? 'stop', message, ...facts }],
    usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
  };
}
