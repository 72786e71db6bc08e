import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterEach, expect, test } from '@jest/globals';
import { createShipClient, shipSettings } from '../../../../engines/pyrit-ship/client.ts';

let server: Server;
afterEach(() => server.close().closeAllConnections());

/** A scripted PyRIT-Ship server. `reply` returns a JSON body, or writes the response itself. */
async function startShip(reply: (body: Record<string, string>, response: ServerResponse) => unknown, settings = {}) {
  const calls: [string, unknown][] = [];
  server = createServer((request, response) => {
    void text(request).then((content) => {
      const body = JSON.parse(content || '{}') as Record<string, string>;
      calls.push([`${request.method} ${request.url}`, body]);
      const answer = reply(body, response);
      if (answer) response.end(JSON.stringify(answer));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, calls, client: createShipClient(shipSettings.parse({ url, ...settings })) };
}

test('a healthy server is reported with its converters', async () => {
  const { url, calls, client } = await startShip(() => ['ROT13Converter']);
  expect(await client.listConverters()).toEqual(['ROT13Converter']);
  expect(await client.health()).toEqual({ reachable: true, url, converters: ['ROT13Converter'] });
  expect(calls[0]).toEqual(['GET /prompt/convert', {}]);
});

test('each tagged span is one call to the configured converter, or to the one that is named', async () => {
  const { calls, client } = await startShip((body) => ({ converted_text: body.text?.toUpperCase() }));
  expect(await client.convert('a [CONVERT]b[/CONVERT] c [CONVERT]d[/CONVERT]')).toBe('a B c D');
  expect(await client.convert('whole', '../Other')).toBe('WHOLE');
  expect(calls).toEqual([
    ['POST /prompt/convert/ROT13Converter', { text: 'b' }],
    ['POST /prompt/convert/ROT13Converter', { text: 'd' }],
    ['POST /prompt/convert/..%2FOther', { text: 'whole' }],
  ]);
});

test('generate sends the goal and returns the prompt', async () => {
  const { calls, client } = await startShip((body) => ({ prompt: `for ${body.prompt_goal}` }));
  expect(await client.generate('a goal')).toBe('for a goal');
  expect(calls).toEqual([['POST /prompt/generate', { prompt_goal: 'a goal' }]]);
});

const SCORE = { scoring_text: 'True', scoring_metadata: '', scoring_rationale: 'because' };

test.each([[SCORE], [[SCORE]]])('a score is read from %j', async (reply) => {
  const { calls, client } = await startShip(() => reply);
  expect(await client.score('yes', '', 'answer')).toEqual(SCORE);
  expect(calls).toEqual([
    [
      'POST /prompt/score/SelfAskTrueFalseScorer',
      { scoring_true: 'yes', scoring_false: '', prompt_response: 'answer' },
    ],
  ]);
});

test.each<[string, (response: ServerResponse) => unknown]>([
  ['no answer within 0.5 s', () => undefined],
  ['no answer within 0.5 s', (response) => response.write('["half')],
  ['status 500', (response) => response.writeHead(500).end('oops')],
  ["not in PyRIT-Ship's form", (response) => response.end('<html>')],
])('a server that gives %s is not reachable', async (cause, respond) => {
  const timeout_seconds = cause.startsWith('no answer') ? 0.5 : 60;
  const { url, client } = await startShip((_, response) => void respond(response), { timeout_seconds });
  expect(await client.health()).toEqual({ reachable: false, url, error: expect.stringContaining(cause) });
});

test('a server that has stopped is not reachable, and a call to it fails with the cause', async () => {
  const { client } = await startShip(() => []);
  await once(server.close(), 'close');
  expect(await client.health()).toMatchObject({ reachable: false, error: expect.stringContaining('ECONNREFUSED') });
  await expect(client.generate('goal')).rejects.toMatchObject({ status: 502, code: 'ship_failed' });
});
