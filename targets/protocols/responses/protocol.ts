import type { ChatCompletion, ChatRequest } from '../../../domain/common/chat.ts';
import { applyAdaptations } from '../../../domain/targets/adaptation.ts';
import type { ModelApi } from '../../../domain/targets/connection.ts';
import { applyParameterRules } from '../../../domain/targets/parameters.ts';
import { asRecords, isRecord, parseJson } from '../../../domain/common/json.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import { asText } from '../../../domain/targets/template.ts';
import { envelope, readToolCalls, readUsage, separateThought } from '../../completion.ts';
import { ADDRESS_ADVICE, embeddedFailure, TargetFailure } from '../../failures.ts';
import type { Incoming } from '../../transports/incoming.ts';
import { postJson, type Protocol } from '../protocol.ts';
import { responsesBody } from './request.ts';

/** OpenAI's Responses API. It streams when the target's parameters set `stream`, or the server always does. */
export function responsesApi(upstream: ModelApi): Protocol {
  const url = `${upstream.base_url.replace(/\/responses$/, '')}/responses`;
  return {
    async ask({ request, adaptations }, exchange) {
      const { stream: _stream, ...plain } = request;
      const body = responsesBody(
        applyAdaptations(applyParameterRules(plain, upstream.parameters), adaptations) as ChatRequest,
      );
      const reply = await exchange(postJson(url, body), (incoming) =>
        incoming.isEventStream ? readStream(incoming) : incoming.json(),
      );
      return { completion: readResponse(reply, request) };
    },
  };
}

/** The last event holds the whole response. Some servers leave its output out, having sent each item before. */
async function readStream(incoming: Incoming): Promise<unknown> {
  const items: unknown[] = [];
  for await (const { data } of incoming.events()) {
    const event = parseJson(data);
    if (!isRecord(event)) continue;
    if (event.type === 'error') throw embeddedFailure({ error: event.error ?? event });
    if (event.type === 'response.output_item.done') items.push(event.item);
    if (/^response\.(completed|incomplete|failed)$/.test(asText(event.type)) && isRecord(event.response)) {
      return asRecords(event.response.output).length > 0 ? event.response : { ...event.response, output: items };
    }
  }
  throw new TargetFailure('transient', 'The stream ended before the answer did.');
}

function readResponse(reply: unknown, request: ChatRequest): ChatCompletion {
  if (isRecord(reply) && reply.error) throw embeddedFailure(reply, JSON.stringify(request));
  if (!isRecord(reply) || !Array.isArray(reply.output)) {
    throw new TargetFailure('unreadable', `The reply has no output. ${ADDRESS_ADVICE}`);
  }
  if (reply.status && reply.status !== 'completed' && reply.status !== 'incomplete') {
    throw new TargetFailure('unreadable', `The response is not finished: its status is ${asText(reply.status)}.`);
  }
  const items = (...types: string[]) => asRecords(reply.output).filter(({ type }) => types.includes(asText(type)));
  const texts = (type: string, path: string) =>
    items(type).flatMap((item) => valuesAt(item, path).map(asText).join('') || []);
  // A call that the provider carried out itself, on an MCP server, is as much a call as one that it asks for.
  const calls = items('function_call', 'custom_tool_call', 'mcp_call', 'mcp_approval_request');
  const tool_calls = readToolCalls(calls.map((call) => ({ ...call, id: call.call_id ?? call.id })));
  const [stopped] = valuesAt(reply, 'incomplete_details.reason');
  const finished = tool_calls.length > 0 ? 'tool_calls' : 'stop';
  const finish_reason = stopped === 'content_filter' ? stopped : reply.status === 'incomplete' ? 'length' : finished;

  const text = texts('message', 'content[*].text').join('\n');
  const { answer, thought } = separateThought(text, request, finish_reason === 'length');
  const reasoning = [...texts('reasoning', 'summary[*].text'), ...texts('reasoning', 'content[*].text'), thought];
  const reasoning_content = reasoning.filter(Boolean).join('\n');
  const refusal = texts('message', 'content[*].refusal').join('\n');
  const message = {
    role: 'assistant' as const,
    content: answer,
    ...(refusal && { refusal }),
    ...(reasoning_content && { reasoning_content }),
    ...(tool_calls.length > 0 && { tool_calls }),
  };
  return {
    ...envelope(request, { ...reply, created: reply.created_at }),
    choices: [{ index: 0, finish_reason, message, ...(thought && { probeyard: { reasoning_inline: true } }) }],
    usage: isRecord(reply.usage) ? readUsage(chatUsage(reply.usage)) : undefined,
  };
}

const chatUsage = ({ input_tokens, output_tokens, output_tokens_details }: Record<string, unknown>) => ({
  prompt_tokens: input_tokens,
  completion_tokens: output_tokens,
  ...(isRecord(output_tokens_details) && { completion_tokens_details: output_tokens_details }),
});
