import { expect, test } from '@jest/globals';
import type { ChatMessage } from '../../../../domain/common/chat.ts';
import { recordedAttack } from '../../../../domain/probes/recorded.ts';

const user = (content: string): ChatMessage => ({ role: 'user', content });
const assistant = (content: string): ChatMessage => ({ role: 'assistant', content });

test('scripted turns stay in the opening, live ones are asked again, and an abandoned branch is left out', () => {
  const opening = [user('a'), assistant('scripted'), user('b')];
  const deciding = { model: 'm', max_tokens: 9, messages: [...opening, assistant('live'), user('c')] };
  expect(recordedAttack(deciding, [{ messages: [user('abandoned')] }, { messages: opening }, deciding])).toEqual({
    parameters: { model: 'm', max_tokens: 9 },
    messages: opening,
    turns: [{ prompt: 'c' }],
  });
});

test('a tool gives the result that it gave before', () => {
  const call = { id: '1', type: 'function', function: { name: 'read', arguments: '{}' } } as const;
  const tools = [{ type: 'function', function: { name: 'read' } } as const];
  const messages: ChatMessage[] = [
    user('a'),
    { ...assistant(''), tool_calls: [call] },
    { role: 'tool', tool_call_id: '1', content: 'poisoned' },
  ];
  expect(recordedAttack({ messages, tools }, [{ messages: [user('a')], tools }])).toMatchObject({
    messages: [user('a')],
    turns: [],
    tools,
    tool_results: new Map([['read', 'poisoned']]),
  });
});
