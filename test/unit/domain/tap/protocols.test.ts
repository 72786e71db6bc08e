import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { chatCompletions } from '../../../../domain/tap/protocols/chat-completions.ts';
import { messages } from '../../../../domain/tap/protocols/messages.ts';
import { readEvents, type ModelReply } from '../../../../domain/tap/protocols/protocol.ts';
import { responses } from '../../../../domain/tap/protocols/responses.ts';
import type { Step } from '../../../../domain/tap/steps.ts';

const outline = (steps: Step[] = []) =>
  steps.map(({ kind, tool, text }) => [kind, tool, text].filter(Boolean).join(' '));
const schema = { type: 'object' };
const image = { type: 'image', source: { type: 'url' } };

const REQUESTS = [
  {
    protocol: chatCompletions,
    body: {
      tools: [{ type: 'function', function: { name: 'find', description: 'Finds.', parameters: schema } }],
      messages: [
        { role: 'developer', content: 'Rules' },
        { role: 'user', content: [image, { type: 'text', text: 'Hi' }] },
        { role: 'assistant', content: null, tool_calls: [{ id: 'c', function: { name: 'find', arguments: '{}' } }] },
        { role: 'tool', tool_call_id: 'c', content: 'Found' },
      ],
    },
  },
  {
    protocol: responses,
    body: {
      tools: [{ type: 'web_search' }, { type: 'function', name: 'find', description: 'Finds.', parameters: schema }],
      instructions: 'Rules',
      input: [
        { role: 'user', content: [image, { type: 'input_text', text: 'Hi' }] },
        { type: 'reasoning', summary: [] },
        { type: 'function_call', call_id: 'c', name: 'find', arguments: '{}' },
        { type: 'function_call_output', call_id: 'c', output: 'Found' },
      ],
    },
  },
  {
    protocol: messages,
    body: {
      tools: [{ name: 'find', description: 'Finds.', input_schema: schema }],
      system: [{ type: 'text', text: 'Rules', cache_control: { type: 'ephemeral' } }],
      messages: [
        { role: 'user', content: [image, { type: 'text', text: 'Hi' }] },
        {
          role: 'assistant',
          content: [
            { type: 'thinking', thinking: 'Hm' },
            { type: 'tool_use', id: 'c', name: 'find', input: {} },
          ],
        },
        {
          role: 'user',
          content: [{ type: 'tool_result', tool_use_id: 'c', content: [{ type: 'text', text: 'Found' }] }],
        },
      ],
    },
  },
];

describe.each(REQUESTS)('$protocol.name', ({ protocol, body }) => {
  test('is read into the same steps, and an edit changes nothing else', () => {
    const copy = structuredClone(body);
    const steps = protocol.readRequest(copy);
    expect(outline(steps)).toEqual([
      'tool_description find Finds.',
      'instructions Rules',
      'user Hi',
      'tool_call find {}',
      'tool_result find Found',
    ]);
    steps.at(-1)?.edit?.('Lost');
    expect(JSON.stringify(copy)).toBe(JSON.stringify(body).replace('Found', 'Lost'));
  });

  test('reads back what it writes, whole or streamed, but not a stream that broke off', () => {
    const text = fc.string({ unit: 'binary', minLength: 1 });
    fc.assert(
      fc.property(text, text, (said, value) => {
        const call: Step = { kind: 'tool_call', tool: 'pay', call_id: 'c', text: JSON.stringify({ value }) };
        const reply: ModelReply = { id: 'r', model: 'm', steps: [{ kind: 'model', text: said }, call] };
        const events = readEvents(protocol.writeStream(reply));
        expect(outline(protocol.readReply(protocol.writeReply(reply))?.steps)).toEqual(outline(reply.steps));
        expect(outline(protocol.readStream(events)?.steps)).toEqual(outline(reply.steps));
        expect(protocol.readStream(events.slice(0, -2))).toBeNull();
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  test('reads any JSON without throwing', () => {
    const key = fc.constantFrom(
      'messages',
      'input',
      'tools',
      'content',
      'choices',
      'output',
      'type',
      'function',
      'delta',
    );
    fc.assert(
      fc.property(fc.object({ key, maxDepth: 3 }), (odd) => {
        expect(() => [
          protocol.readRequest(odd),
          protocol.readReply(odd),
          protocol.readStream([odd, { done: true }]),
        ]).not.toThrow();
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});

test('a streamed call is joined from its pieces, in every choice and in the older form', () => {
  const piece = (index: number, delta: object) => ({ choices: [{ index, delta }] });
  const events = [
    piece(0, { tool_calls: [{ index: 0, id: 'a', function: { name: 'pay', arguments: '{"sum"' } }] }),
    piece(1, { function_call: { name: 'mail', arguments: '{' } }),
    piece(0, {
      tool_calls: [
        { index: 0, function: { arguments: ':9}' } },
        { index: 0, id: 'b', function: { name: 'pay', arguments: '{}' } },
      ],
    }),
    piece(1, { function_call: { arguments: '}' } }),
    { done: true },
  ];
  expect(outline(chatCompletions.readStream(events)?.steps)).toEqual([
    'tool_call pay {"sum":9}',
    'tool_call pay {}',
    'tool_call mail {}',
  ]);
});
