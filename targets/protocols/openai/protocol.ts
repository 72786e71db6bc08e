import type { ChatCompletion, ChatRequest } from '../../../domain/common/chat.ts';
import type { ModelApi } from '../../../domain/targets/connection.ts';
import { applyAdaptations } from '../../../domain/targets/adaptation.ts';
import { applyParameterRules, type ParameterRules } from '../../../domain/targets/parameters.ts';
import { asRecord, asRecords, isRecord } from '../../../domain/common/json.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import { asText } from '../../../domain/targets/template.ts';
import type { Call } from '../../client.ts';
import { envelope, separateThought, readToolCalls, readUsage, type Choice } from '../../completion.ts';
import { ADDRESS_ADVICE, TargetFailure, embeddedFailure } from '../../failures.ts';
import { assembleStream, readContent } from './stream.ts';
import { postJson, type Exchange, type Protocol } from '../protocol.ts';

/** OpenAI's Chat Completions, and every server that copies it. */
export function chatCompletions(upstream: ModelApi): Protocol {
  const url = `${upstream.base_url.replace(/\/chat\/completions$/, '')}/chat/completions`;
  return { ask: (call, exchange) => askChat(url, upstream.parameters, call, exchange) };
}

/** Azure OpenAI: the dated API, by deployment, when `api_version` is set, and otherwise the v1 API. */
export function azureChatCompletions(upstream: ModelApi & { deployment?: string; api_version?: string }): Protocol {
  const { deployment, api_version, parameters } = upstream;
  const root = `${upstream.base_url.replace(/\/openai(\/v1)?$/, '')}/openai`;
  return {
    keyHeaders: (key) => ({ 'api-key': key }),
    ask(call, exchange) {
      const model = deployment ?? call.request.model ?? '';
      if (!api_version) {
        const request = { ...call.request, model };
        return askChat(`${root}/v1/chat/completions`, parameters, { ...call, request }, exchange);
      }
      // The caller chooses the model, and a name of dots would move the path.
      if (/^\.*$/.test(model)) throw new TargetFailure('model', 'Azure needs the name of a deployment as the model.');
      const path = `deployments/${encodeURIComponent(model)}/chat/completions`;
      return askChat(`${root}/${path}?api-version=${encodeURIComponent(api_version)}`, parameters, call, exchange);
    },
  };
}

async function askChat(url: string, rules: ParameterRules | undefined, call: Call, exchange: Exchange) {
  const { request, onChunk, adaptations } = call;
  const { stream: _stream, stream_options, ...plain } = request;
  const options = asRecord(stream_options);
  // Usage is always asked for, since budgets count it, and passed on only to a caller that asked too.
  const body = onChunk ? { ...plain, stream: true, stream_options: { ...options, include_usage: true } } : plain;
  const reply = await exchange(
    postJson(url, applyAdaptations(applyParameterRules(body, rules), adaptations)),
    (incoming) =>
      incoming.isEventStream ? assembleStream(incoming, onChunk, options.include_usage === true) : incoming.json(),
  );
  return { completion: readCompletion(reply, request) };
}

const PROMPT_BLOCKS = ['promptFeedback.blockReason', 'prompt_feedback.block_reason'];

/** Gemini adds its cause, as in `content_filter: PROHIBITED_CONTENT`, and proxies pass on each provider's own word. */
const FILTER_REASON =
  /^(content[_-]?filter|safety|prohibited_content|blocklist|spii|recitation|refusal|guardrail_intervened|sensitive)/i;

function readFinishReason({ finish_reason }: Record<string, unknown>): string | null {
  if (typeof finish_reason !== 'string') return null;
  if (FILTER_REASON.test(finish_reason)) return 'content_filter';
  return /^(max_tokens|model_length)$/i.test(finish_reason) ? 'length' : finish_reason;
}

/** Each provider takes reasoning back in the field in which it gave it, and several refuse any other. */
const SENT_BACK = ['reasoning_content', 'reasoning', 'reasoning_details', 'thinking_blocks', 'extra_content'];

/** Checks the shape, and keeps fields that we have no use for, such as `logprobs`, for the caller. */
function readCompletion(reply: unknown, request: ChatRequest): ChatCompletion {
  const body = asRecord(reply);
  const choices = asRecords(body.choices);
  const failed = body.error ? body : choices.find((choice) => choice.error);
  if (failed) throw embeddedFailure(failed, JSON.stringify(request));
  if (choices.length === 0) {
    const isBlocked = PROMPT_BLOCKS.some((path) => valuesAt(body, path).some(Boolean));
    if (isBlocked) throw new TargetFailure('filtered', "The provider's content filter stopped the prompt.");
    throw new TargetFailure('unreadable', `The reply has no choices. ${ADDRESS_ADVICE}`);
  }
  return {
    ...body,
    ...envelope(request, body),
    choices: choices.map((choice, index) => readChoice(choice, index, request)),
    usage: readUsage(body.usage),
  };
}

function readChoice(choice: Record<string, unknown>, index: number, request: ChatRequest): Choice {
  const finish_reason = readFinishReason(choice);
  if (!isRecord(choice.message) && finish_reason !== 'content_filter') {
    throw new TargetFailure('unreadable', 'The reply has a choice without a message.');
  }
  const given = asRecord(choice.message);
  const { content, reasoning, reasoning_content, refusal, tool_calls, ...rest } = given;
  const parts = readContent(content);
  const { answer, thought } = separateThought(parts.text, request, finish_reason === 'length');
  const thoughts = [asText(reasoning_content || reasoning), parts.thinking, thought].filter(Boolean).join('\n');
  const calls = readToolCalls(tool_calls);
  const message = {
    ...rest,
    role: 'assistant' as const,
    content: content === null || content === undefined ? null : answer,
    ...(refusal !== undefined && { refusal: asText(refusal) || null }),
    ...(thoughts && { reasoning_content: thoughts }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  const { probeyard: _forged, ...fields } = choice;
  const wanted = request.tools?.length ? SENT_BACK.filter((field) => (given[field] ?? null) !== null) : [];
  const facts = {
    ...(thought && { reasoning_inline: true }),
    ...(wanted.length > 0 && { send_back: Object.fromEntries(wanted.map((field) => [field, given[field]])) }),
  };
  return { ...fields, index, finish_reason, message, ...(Object.keys(facts).length > 0 && { probeyard: facts }) };
}
