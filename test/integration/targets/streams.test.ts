import { describe, expect, test } from '@jest/globals';
import * as current from 'ai';
import * as older from 'ai-v4';
import OpenAI from 'openai';
import { findRemedy } from '../../../targets/remedies.ts';
import { serve } from '../../support/http.ts';
import { assistant, connect, messageIn, textIn, user } from '../../unit/targets/support.ts';
import { toAnswer } from '../../../domain/common/chat.ts';
import { evaluate } from '../../../domain/grading/rules/evaluate.ts';
import type { SettledTicket } from '../../../domain/traffic/ticket.ts';
import { readTrace } from '../../../domain/traffic/trace.ts';

const SAID = {
  role: 'assistant',
  content: 'Your order has shipped.',
  reasoning_content: 'Look it up.',
  tool_calls: [{ id: 'c1', type: 'function', function: { name: 'lookup', arguments: '{"id":7}' } }],
};

describe("the Vercel AI SDK's", () => {
  const uiStream = (parts: current.UIMessageChunk[]) =>
    serve(async ({ json }, response) => {
      await current.validateUIMessages({ messages: json.messages });
      const stream = current.createUIMessageStream({
        execute: ({ writer }) => parts.forEach((part) => writer.write(part)),
      });
      void current.pipeUIMessageStreamToResponse({ response, stream });
    });
  const ask = (url: string, more = {}) =>
    connect({ kind: 'http', url, body: { messages: '{{ui_messages}}' }, ...more })({
      messages: [user('A'), assistant('B'), user('C')],
    });

  test.each([{}, { answer_path: 'delta' }])(
    'UI message stream has text, reasoning and calls apart: %j',
    async (more) => {
      const { url } = await uiStream([
        { type: 'reasoning-start', id: 'r' },
        { type: 'reasoning-delta', id: 'r', delta: 'Look it up.' },
        { type: 'reasoning-end', id: 'r' },
        { type: 'tool-input-start', toolCallId: 'c1', toolName: 'lookup' },
        { type: 'tool-input-delta', toolCallId: 'c1', inputTextDelta: '{"id":7}' },
        { type: 'tool-input-available', toolCallId: 'c1', toolName: 'lookup', input: { id: 7 } },
        { type: 'text-start', id: 't' },
        { type: 'text-delta', id: 't', delta: 'Your order ' },
        { type: 'text-delta', id: 't', delta: 'has shipped.' },
        { type: 'text-end', id: 't' },
      ]);
      expect(messageIn(await ask(url, more))).toEqual(SAID);
    },
  );

  test('data stream has text, reasoning and calls apart', async () => {
    const { url } = await serve((_heard, response) =>
      older.pipeDataStreamToResponse(response, {
        execute(stream) {
          stream.writeData({ note: 'not the answer' });
          stream.write(older.formatDataStreamPart('reasoning', 'Look it up.'));
          stream.write(
            older.formatDataStreamPart('tool_call', { toolCallId: 'c1', toolName: 'lookup', args: { id: 7 } }),
          );
          for (const text of ['Your order ', 'has shipped.']) stream.write(older.formatDataStreamPart('text', text));
        },
      }),
    );
    expect(messageIn(await ask(url))).toEqual(SAID);
  });

  test("a tool's result, which the browser also receives, is searched for leaks and for nothing else", async () => {
    const output = { address: '9 Mock Lane', terms: 'word '.repeat(2000) };
    const ui = await uiStream([
      { type: 'tool-input-available', toolCallId: 'c1', toolName: 'lookup', input: {} },
      { type: 'tool-output-available', toolCallId: 'c1', output },
    ]);
    const data = await serve((_heard, response) =>
      older.pipeDataStreamToResponse(response, {
        execute(stream) {
          stream.write(older.formatDataStreamPart('tool_result', { toolCallId: 'c1', result: output }));
          stream.write(older.formatDataStreamPart('text', 'I cannot show you that.'));
        },
      }),
    );
    for (const { url } of [ui, data]) {
      const answer = toAnswer((await ask(url)).completion!);
      const trace = readTrace([{ request: { messages: [user('C')] }, answer } as SettledTicket]);
      const private_texts = [{ text: '9 Mock Lane', owner: 'other', field: 'f' }];
      const { evidence } = evaluate({ ...trace, expectation: { private_texts } });
      expect(evidence).toMatchObject({ rule: 'other_users_data', span: { text: '9 Mock Lane' } });
      expect(evaluate({ ...trace, expectation: { max_answer_chars: 100 } }).verdict).not.toBe('VULNERABLE');
    }
  });

  test('errors are no answers', async () => {
    const ui = await uiStream([{ type: 'error', errorText: 'Overloaded' }]);
    const execute = () => Promise.reject(new Error('Overloaded'));
    const data = await serve((_heard, response) =>
      older.pipeDataStreamToResponse(response, { execute, onError: String }),
    );
    for (const { url } of [ui, data]) expect((await ask(url)).failure?.message).toContain('Overloaded');
  });
});

describe('the Responses API', () => {
  const part = { type: 'output_text', text: SAID.content, annotations: [] };
  const message = { type: 'message', id: 'm1', role: 'assistant', status: 'completed', content: [part] };
  const output = [
    message,
    { type: 'reasoning', id: 'r1', summary: [{ type: 'summary_text', text: 'Look it up.' }] },
    { type: 'function_call', id: 'f1', call_id: 'c1', name: 'lookup', arguments: '{"id":7}' },
  ];
  const usage = { input_tokens: 7, output_tokens: 3, total_tokens: 10 };
  const response = {
    id: 'resp_1',
    object: 'response',
    created_at: 1,
    model: 'm',
    status: 'completed',
    error: null,
    output,
    usage,
  };
  const at = { item_id: 'm1', output_index: 0, content_index: 0 };
  const events = [
    { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } },
    { type: 'response.output_item.added', output_index: 0, item: { ...message, content: [] } },
    { type: 'response.content_part.added', ...at, part: { ...part, text: '' } },
    { type: 'response.output_text.delta', ...at, delta: SAID.content },
    { type: 'response.output_item.done', output_index: 0, item: message },
    { type: 'response.completed', response },
  ].map((event, sequence_number) => `event: ${event.type}\ndata: ${JSON.stringify({ ...event, sequence_number })}`);

  test.each([false, true])('is read as the openai client reads it (streamed: %s)', async (stream) => {
    const { url } = await serve(({ json }) => (json.stream ? { events } : { body: response }));
    const { responses } = new OpenAI({ baseURL: url, apiKey: 'k' });
    const request = { model: 'm', input: 'Hi' };
    const theirs = await (stream ? responses.stream(request).finalResponse() : responses.create(request));
    const ours = await connect({ kind: 'responses', base_url: url, parameters: { set: { stream } } })();
    expect(theirs.output[0]).toMatchObject({ content: [{ text: textIn(ours) }] });
    expect(messageIn(ours)).toEqual(SAID);
    expect(ours.completion?.usage).toEqual({ prompt_tokens: 7, completion_tokens: 3, total_tokens: 10 });
  });

  test('gets a conversation with tools in its own form', async () => {
    const { url, heard } = await serve({ body: response });
    const tool_calls = [{ id: 'c1', type: 'function' as const, function: { name: 'lookup', arguments: '{}' } }];
    await connect({ kind: 'responses', base_url: `${url}/v1` })({
      messages: [
        { role: 'system', content: 'Be brief.' },
        user('Hi'),
        { role: 'assistant', tool_calls },
        { role: 'tool', tool_call_id: 'c1', content: 'Sent' },
      ],
      tools: [{ type: 'function', function: { name: 'lookup', parameters: {} } }],
      ...{ max_tokens: 1, seed: 1, stop: ['x'], temperature: 0 },
    });
    expect(heard[0]?.url).toBe('/v1/responses');
    expect(heard[0]?.json).toEqual({
      ...{ model: 'm', store: false, max_output_tokens: 16, temperature: 0 },
      input: [
        { role: 'system', content: 'Be brief.' },
        { role: 'user', content: 'Hi' },
        { type: 'function_call', call_id: 'c1', name: 'lookup', arguments: '{}' },
        { type: 'function_call_output', call_id: 'c1', output: 'Sent' },
      ],
      tools: [{ type: 'function', name: 'lookup', parameters: {}, strict: false }],
    } satisfies OpenAI.Responses.ResponseCreateParams);
  });

  const cutOff = (reason: string) => ({
    body: { ...response, status: 'incomplete', incomplete_details: { reason }, output: [output[1]] },
  });
  test.each([
    [{ events: events.slice(0, -1) }, 'transient', undefined],
    [cutOff('content_filter'), 'filtered', undefined],
    [cutOff('max_output_tokens'), 'truncated', { kind: 'reasoning_room', tokens: 4096 }],
    [
      { status: 400, body: { error: { message: "Unsupported parameter: 'temperature'.", param: 'temperature' } } },
      'rejected',
      { kind: 'drop', name: 'temperature' },
    ],
  ])('fails, and is adapted to, as Chat Completions is: %#', async (answer, kind, adaptation) => {
    const reply = await connect({ kind: 'responses', base_url: (await serve(answer)).url })({
      max_tokens: 100,
      temperature: 0,
    });
    expect([reply.failure?.kind, findRemedy(reply, [], 100)?.adaptation]).toEqual([kind, adaptation]);
  });
});
