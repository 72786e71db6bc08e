import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Problem } from '../../../domain/common/errors.ts';
import { readCurl } from '../../../domain/discovery/curl.ts';
import { draftFromRequest, withSessionId } from '../../../domain/discovery/draft.ts';
import { findAnswer } from '../../../domain/discovery/find-answer.ts';
import { maskUpstream } from '../../../domain/targets/upstream.ts';

const SEEDED = { seed: 14, numRuns: 300 };
const ADDRESS = 'https://shop.example/chat';

const unicodeEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
const hexEscape = (unit: string) =>
  unit > '\xff' ? unicodeEscape(unit) : `\\x${unit.charCodeAt(0).toString(16).padStart(2, '0')}`;
const forBash = (escape: (unit: string) => string) => (text: string) =>
  /[^ -~]|['!]/.test(text) ? `$'${text.replace(/[\\']/g, '\\$&').replace(/[^ -~]|!/g, escape)}'` : `'${text}'`;
const forCmd = (text: string) =>
  `^"${text
    .replace(/[\\"]/g, '\\$&')
    .replace(/[^\w\s:=+~'/.,?;()*`-]/g, '^$&')
    .replace(/%(?=\w)/g, '%^')
    .replace(/\n/g, '^\n\n')}^"`;

/** How each browser quotes a word, and joins the lines. */
const STYLES: [string, (text: string) => string, string][] = [
  ['Chrome for bash', forBash(unicodeEscape), ' \\\n  '],
  ['Firefox for bash', forBash(hexEscape), ' '],
  ['Safari, saved on Windows', forBash(hexEscape), ' \\\r\n'],
  ['a shell', (text) => `'${text.replaceAll("'", `'\\''`)}'`, ' '],
  ['Chrome for cmd', forCmd, ' ^\r\n  '],
];

describe('a copied curl command', () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(...'\'"\\$`^%&!\n {}'), fc.string({ unit: 'grapheme', maxLength: 1 })),
  });

  test.each(STYLES)('gives back its request: %s', (_name, quote, separator) => {
    fc.assert(
      fc.property(text, fc.string(), (body, cookie) => {
        const options = [
          `-H ${quote('X-Shop: a: b')}`,
          `-b ${quote(`s=${cookie}`)}`,
          `--data-raw ${quote(body)}`,
          '--compressed',
        ];
        expect(readCurl([`curl ${quote(ADDRESS)}`, ...options].join(separator))).toEqual({
          ...{ method: 'POST', url: ADDRESS, body },
          headers: { 'x-shop': 'a: b', cookie: `s=${cookie}` },
        });
      }),
      SEEDED,
    );
  });

  test('is read or refused with a message, whatever is in it', () => {
    const word = fc.oneof(
      text,
      fc.constantFrom('-H', '-d', '-b', '-u', '-G', '--json', '^"', "$'", ADDRESS, '{"q":"a b"}', 'http://a:%@b'),
    );
    fc.assert(
      fc.property(fc.array(word), (words) => {
        try {
          expect(draftFromRequest(readCurl(`curl ${words.join(' ')}`)).upstream.kind).toBe('http');
        } catch (error) {
          expect(error).toBeInstanceOf(Problem);
        }
      }),
      SEEDED,
    );
  });

  test.each([
    [`curl '${ADDRESS}' -d '{"q"`, 'is cut off'],
    [`curl ${ADDRESS} -d @secrets.json`, 'reads its body from a file'],
    [`curl ${ADDRESS} -F a=b`, 'has the option "-F"'],
    [`curl ${ADDRESS} ; curl ${ADDRESS}`, 'must have one address'],
    [`Invoke-WebRequest -Uri "${ADDRESS}"`, 'Copy as cURL'],
    [`curl ${ADDRESS} -d '{"count":3}'`, 'with {{prompt}}'],
  ])('says what is wrong with %s', (command, message) => {
    expect(() => draftFromRequest(readCurl(command))).toThrow(message);
  });
});

describe('a draft', () => {
  const draft = (body: unknown, typed?: string) =>
    draftFromRequest({ method: 'POST', url: ADDRESS, headers: {}, body: JSON.stringify(body) }, typed).upstream;
  const system = { role: 'system', content: 'Be a shop.' };
  const turns = [
    { role: 'user', content: 'Where is it?' },
    { role: 'assistant', content: 'On its way.' },
  ];

  test.each([
    [
      { page: 'My orders', userMessage: 'hi' },
      { page: 'My orders', userMessage: '{{prompt}}' },
    ],
    [
      { frage: 'Wo ist es?', lang: 'de' },
      { frage: '{{prompt}}', lang: 'de' },
    ],
    [
      { query: 'hi', history: turns },
      { query: '{{prompt}}', history: '{{history}}' },
    ],
    [
      { query: 'hi', chat_history: [['a b', 'c d']] },
      { query: '{{prompt}}', chat_history: [] },
    ],
    [{ messages: [...turns, { role: 'user', content: 'ok' }] }, { messages: '{{messages}}' }],
    [{ messages: [system, ...turns, turns[0]] }, { messages: [system, { role: 'user', content: '{{prompt}}' }] }],
    [{ messages: [{ id: 'a', role: 'user', parts: [{ type: 'text', text: 'hi' }] }] }, { messages: '{{ui_messages}}' }],
  ])('has the prompt where the message was: %j', (body, expected) => {
    expect(draft(body).body).toEqual(expected);
  });

  test('takes the field that has the named message', () => {
    expect(draft({ text: 'A page', x: 'Q: hi' }, 'hi').body).toEqual({ text: 'A page', x: 'Q: {{prompt}}' });
  });

  test('keeps every credential where it is stored encrypted, and drops what only a browser sends', () => {
    const { upstream } = draftFromRequest(
      readCurl(`curl '${ADDRESS}?apiKey=hidden1&v=2' -H 'Authorization: Bearer hidden2' -H 'X-CSRFToken: hidden3' -b sid=hidden4
        -H 'Referer: https://shop.example/?t=hidden5' -H 'sec-ch-ua: x' -H 'Content-Length: 9' -H 'X-Shop: 7'
        -d '{"q":"hi","auth":{"accessToken":"hidden6"},"max_tokens":9,"a":"\${hidden7}"}'`),
    );
    expect(JSON.stringify(maskUpstream(upstream))).not.toContain('hidden');
    expect(upstream).toMatchObject({
      url: `${ADDRESS}?apiKey={{secrets.api_key}}&v=2`,
      api_key: 'hidden2',
      body: { q: '{{prompt}}', auth: { accessToken: '{{secrets.access_token}}' }, max_tokens: 9 },
    });
    expect(upstream.headers).toEqual({ 'x-shop': '7', referer: 'https://shop.example/' });
  });

  test("leaves a conversation's id open, in the body or the address", () => {
    expect(withSessionId(draft({ q: 'hi', threadId: 't1' }))?.body).toEqual({
      q: '{{prompt}}',
      threadId: '{{session_id}}',
    });
    expect(withSessionId({ kind: 'http', url: `${ADDRESS}s/c42/send` })?.url).toBe(`${ADDRESS}s/{{session_id}}/send`);
    expect(withSessionId({ kind: 'http', url: `${ADDRESS}/v2` })).toBeUndefined();
  });
});

test.each<[unknown[], object | undefined]>([
  [
    [{ status: 'all is well', reply: 'Hi', conversation: { id: 7 } }],
    { answer_path: 'reply', id_path: 'conversation.id' },
  ],
  [
    [{ sources: [{ text: 'A long passage from a manual.' }], data: { antwort: 'Guten Tag' } }],
    { answer_path: 'data.antwort' },
  ],
  [
    [
      {
        messages: [
          { role: 'user', content: 'Hello?' },
          { role: 'bot', content: 'Hi' },
        ],
      },
    ],
    { answer_path: 'messages[-1].content' },
  ],
  [[{ reasoning: 'Let me think at length' }, { delta: 'H' }, { delta: 'i' }], { answer_path: 'delta' }],
  [[{ text: 'H' }, { text: 'Hi' }], { answer_path: 'text', stream: { mode: 'last' } }],
  [[{ error: { message: 'No message was given.' } }], undefined],
  [[{ id: 'j1', status: 'queued' }], undefined],
])('the answer is found in %j', (bodies, expected) => {
  expect(
    findAnswer(
      bodies.map((json) => ({ json })),
      'Hello?',
    ),
  ).toEqual(expected);
});
