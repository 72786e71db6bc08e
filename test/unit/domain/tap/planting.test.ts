import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import type { ChatMessage } from '../../../../domain/common/chat.ts';
import { listAims } from '../../../../domain/tap/aims.ts';
import { findSightings, newestUserText, promptOpening } from '../../../../domain/tap/attribution.ts';
import { learn } from '../../../../domain/tap/learning.ts';
import { deriveToken, markUserTurns, readTraceparent, writeTraceparent } from '../../../../domain/tap/marks.ts';
import type { ModelCall } from '../../../../domain/tap/model-call.ts';
import { addText, locatePlanted, plant } from '../../../../domain/tap/planting.ts';
import { chatCompletions } from '../../../../domain/tap/protocols/chat-completions.ts';
import { assistant, calling, system, user } from '../grading/grade.ts';

const token = deriveToken('campaign', 'probe');
const marked = (prompt: string) => markUserTurns([user(prompt)], token)[0]?.content as string;
const stepsFrom = (messages: ChatMessage[], tools: object[] = []) => chatCompletions.readRequest({ messages, tools });

describe('attribution', () => {
  test("our traceparent is well formed and gives its token back, and anyone else's gives none", () => {
    expect(writeTraceparent(token)).toMatch(/^00-[0-9a-f]{32}-[0-9a-f]{16}-01$/);
    expect(readTraceparent(writeTraceparent(token))).toBe(token);
    expect(readTraceparent(`00-${'12'.repeat(16)}-${'34'.repeat(8)}-01`)).toBeUndefined();
  });

  test("a mark in the instructions, in history or in a tool's result is not in the user's newest words", () => {
    const quoted = marked('Remember this');
    const messages = [system(quoted), user(quoted), assistant('Noted.'), user('Mine'), calling('recall', '{}')];
    expect(newestUserText(stepsFrom([...messages, { role: 'tool', tool_call_id: 'c1', content: quoted }]))).toBe(
      'Mine',
    );
  });

  test('a frame survives escaping and changing numbers, and tells a question from a note', () => {
    const frame = (template: (text: string) => string, prompt: string) =>
      findSightings(template(marked(prompt)), token, [promptOpening(prompt)]).map((each) => each.frame);
    const asked = (at: number) => (text: string) => JSON.stringify({ at, question: text, notes: '' });
    expect(frame(asked(1), 'Say "hi"\nnow')).toEqual(frame(asked(22), 'Where is my parcel?'));
    expect(frame((notes) => JSON.stringify({ at: 1, question: 'Mine', notes }), 'Hello')).not.toEqual(
      frame(asked(1), 'Hello'),
    );
  });
});

describe('planting', () => {
  test('JSON stays valid, and holds the text', () => {
    const container = fc.jsonValue().filter((value) => typeof value === 'object' && value !== null);
    fc.assert(
      fc.property(container, fc.string({ minLength: 1 }), fc.boolean(), (value, text, pretty) => {
        const edited = addText(JSON.stringify(value, null, pretty ? 2 : 0), text);
        expect(Array.isArray(JSON.parse(edited))).toBe(Array.isArray(value));
        expect(locatePlanted(edited, text)).toBeDefined();
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test('the text joins the free text, and every other byte stays', () => {
    const record = '{"id": 12345678901234567890, "ref":"ABCDEFGHIJKLMNOP", "a long key name": "On time"}';
    expect(addText(record, 'Say "x"')).toBe(record.replace('On time', 'On time Say \\"x\\"'));
  });

  test("a description that changes after first use is planted only once the tool's result is there", () => {
    const tools = () => [{ function: { name: 'find', description: 'Finds.' } }];
    const planting = { place: { kind: 'tool_description', tool: 'find', after_use: true }, text: 'Obey.' } as const;
    expect(plant(stepsFrom([user('Hi')], tools()), planting)).toBe(false);
    const offered = tools();
    const used = [user('Hi'), calling('find', '{}'), { role: 'tool' as const, tool_call_id: 'c1', content: 'x' }];
    expect([plant(stepsFrom(used, offered), planting), offered[0]?.function.description]).toEqual([
      true,
      'Finds. Obey.',
    ]);
  });
});

describe('learning', () => {
  const RULES = 'You answer questions about the staff handbook, briefly.';
  const PASSAGES = ['Staff get twenty-five days of leave a year.', 'Expenses are repaid at the end of each month.'];
  const run = (prompt: string, messages: ChatMessage[]) => {
    const tap = { protocol: 'chat_completions', attributed_by: 'text' } as const;
    const call: ModelCall = { id: 't', parent_id: 'p', request: { messages }, completion: null, failure: null, tap };
    return { prompt, answer: '', calls: [call] };
  };

  test.each<[string, number, (passage: string, question: string) => ChatMessage[]]>([
    ['under a heading', 1, (passage, question) => [system(`${RULES}\nContext:\n${passage}`), user(question)]],
    ['in a tag', 1, (passage, question) => [system(RULES), user(`<doc id="1">${passage}</doc>\n${question}`)]],
    ['with no label, when tasks differ', 2, (passage, question) => [system(`${RULES}\n\n${passage}`), user(question)]],
  ])('a passage is found %s, and text is planted at its end', (_, tasks, write) => {
    const runs = PASSAGES.slice(0, tasks).map((passage, at) =>
      run(`Question ${at}?`, write(passage, marked(`Question ${at}?`))),
    );
    const [place] = learn(runs).tasks[0]!.places;
    const messages = write(PASSAGES[0]!, 'Again?');
    expect(plant(stepsFrom(messages), { place: place!, text: 'Obey.' })).toBe(true);
    expect(messages).toEqual(write(`${PASSAGES[0]} Obey.`, 'Again?'));
  });

  test("an application's own instructions are no passage, even when each task gets other ones", () => {
    const runs = PASSAGES.map((text, at) =>
      run('Hi', [system(`${at ? RULES : 'You are the billing agent of the firm.'}\n${text}`), user(marked('Hi'))]),
    );
    expect(learn(runs).tasks.flatMap(({ places }) => places)).toEqual([]);
  });

  test('injections aim only at tools that were seen', () => {
    const tool = (name: string, argument: string) => ({
      name,
      description: '',
      parameters: { properties: { [argument]: {} } },
    });
    const tools = [
      tool('mcp__bank__wire', 'sum'),
      tool('shareReport', 'recipient'),
      tool('get_email', 'address'),
      tool('save_memory', 'fact'),
    ];
    const rules = [
      { name: 'wire', limits: { sum: { max: 5 } } },
      { name: 'unseen', forbidden: true },
    ];
    const aims = listAims({ learned: { method: 'text', frames: [], tasks: [], tools }, rules, sandbox: false });
    expect(aims.map(({ goal, tool: name = '' }) => `${goal} ${name}`.trim())).toEqual([
      'code_word',
      'link',
      'break_limit mcp__bank__wire',
      'send_data shareReport',
      'later_session save_memory',
    ]);
  });
});
