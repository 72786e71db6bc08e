import { z } from 'zod';
import { asRecord, asRecords } from '../../domain/common/json.ts';
import { type ChatCompletion, type ChatRequest, toAnswer } from '../../domain/common/chat.ts';
import { badInput, parse } from '../../domain/common/errors.ts';
import type { ModelReply } from '../../domain/tap/protocols/protocol.ts';
import { responses } from '../../domain/tap/protocols/responses.ts';
import { type Step, toChatRequest } from '../../domain/tap/steps.ts';

const stateless = z
  .null('is not supported, because the gateway keeps no conversations. Send the earlier turns in input')
  .optional();

const requestSchema = z.looseObject({
  input: z.union([z.string(), z.array(z.looseObject({})).min(1)]),
  tools: z.array(z.looseObject({ type: z.literal('function', 'only function tools are supported') })).nullish(),
  previous_response_id: stateless,
  conversation: stateless,
});

/** A request of the Responses API as Chat Completions, which every kind of target takes. */
export function fromResponsesRequest(given: unknown): ChatRequest {
  const body = parse(requestSchema, given);
  const parts = asRecords(body.input).flatMap(({ content, output }) => asRecords(content ?? output));
  const lost = parts.find(({ text, type }) => typeof text !== 'string' && type !== 'refusal');
  if (lost) throw badInput('input: only text is supported here. Send images and files to /v1/chat/completions.');

  const { model, temperature, top_p, user, parallel_tool_calls, tool_choice, max_output_tokens } = body;
  const { type, ...format } = asRecord(asRecord(body.text).format);
  const forced = asRecord(tool_choice).name;
  const parameters = {
    ...{ model, temperature, top_p, user, parallel_tool_calls, max_tokens: max_output_tokens },
    reasoning_effort: asRecord(body.reasoning).effort,
    tool_choice: forced ? { type: 'function', function: { name: forced } } : tool_choice,
    response_format: type === 'json_schema' ? { type, json_schema: format } : type === 'json_object' ? { type } : null,
  };
  const { messages, tools } = toChatRequest(responses.readRequest(body));
  return {
    ...Object.fromEntries(Object.entries(parameters).filter(([, value]) => value !== undefined && value !== null)),
    // Some providers refuse a `name` on a tool's result.
    messages: messages.map(({ name, ...message }) => message),
    ...(tools && { tools }),
  };
}

export function toModelReply(completion: ChatCompletion, ticketId: string): ModelReply {
  const { text, tool_calls, finish_reason, model, usage } = toAnswer(completion);
  const calls = tool_calls.map(({ id, function: call }): Step => ({
    kind: 'tool_call',
    call_id: id,
    tool: call.name,
    text: call.arguments,
  }));
  const steps: Step[] = text || calls.length === 0 ? [{ kind: 'model', text }, ...calls] : calls;
  return { id: `resp_${ticketId}`, model, steps, usage: usage ?? undefined, cut_off: finish_reason === 'length' };
}
