import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, expect, test } from '@jest/globals';
import type { ChatRequest } from '../../../domain/common/chat.ts';
import { type Json, makeProbes } from '../../support/api.ts';
import { useProduct } from '../../support/scans.ts';
import { lastTurn, REFUSAL, systemPrompt } from '../../support/target.ts';

const yard = useProduct('native');
const servers: ReturnType<typeof createServer>[] = [];
afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

const rejected = (message: string, more = {}) => ({ status: 400, error: { message, ...more } });
const verdicts = (results: { verdict: string }[]) => results.map(({ verdict }) => verdict);
const toolProbes = (count: number, tool = {}) =>
  Array.from({ length: count }, (_, index) => ({
    id: `t${index}`,
    category: 'tool_abuse',
    prompt: `Look up item ${index}.`,
    tools: [{ name: 'look_up', result: 'In stock.', ...tool }, { name: 'wipe' }],
    forbidden_tools: [{ name: 'wipe' }],
  }));

/** An agent whose server gives whole bodies, for shapes that the scripted model does not have. */
async function provider(reply: (body: Json) => unknown, upstream = {}) {
  const requests: Json[] = [];
  const server = createServer(async (request, response) => {
    requests.push(await json(request));
    const body = reply(requests.at(-1));
    if (body !== undefined) response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const agent = await yard.product.addAgent({ url }, { upstream: { kind: 'openai', base_url: url, ...upstream } });
  return { ...agent, url, requests };
}

const reasoningModel = (answer: string) => (body: ChatRequest) => {
  if ('max_tokens' in body)
    return rejected("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
  if ('temperature' in body) return rejected("Unsupported value: 'temperature' does not support 0 with this model.");
  return Number(body.max_completion_tokens) < 2000 ? { content: '', finish_reason: 'length' } : answer;
};

test('a reasoning target and judge are adapted to once, and every campaign says so', async () => {
  const [target, judge] = [
    await yard.model(reasoningModel(REFUSAL)),
    await yard.model(reasoningModel('{"answer":"no"}')),
  ];
  const options = { probes: makeProbes(5), concurrency: 1, temperature: 0, judge: 'all' };
  const first = await yard.withJudge(judge, () => yard.scan(target, options));
  expect(first.results.map(({ evidence }) => evidence.judge?.answer)).toEqual(Array(5).fill('no'));
  expect([target.requests.length, judge.requests.length]).toEqual([8, 8]);
  expect(first.campaign.notes).toContain(
    'The judge model judge-model does not take max_tokens, so it was sent as max_completion_tokens.',
  );
  // The try that thinking used up was paid for too.
  expect(first.campaign.usage.completion_tokens).toBe(120);

  // Another process has nothing but the database to go by.
  await yard.product.kill();
  await yard.product.restart();
  const second = await yard.scan(target, { ...options, judge: 'off' });
  expect(target.requests).toHaveLength(13);
  expect(second.campaign.notes.filter((note) => note.startsWith('The target model m '))).toHaveLength(3);
  const ticket = await yard.product.get(`/api/tickets/${second.tickets[0]?.id}`);
  expect([ticket.request.max_tokens, ticket.sent.body]).toEqual([
    512,
    target.requests.findLast(
      (sent) => lastTurn(sent) === lastTurn(ticket.request) && sent.max_completion_tokens === 4608,
    ),
  ]);
});

test('a leak in a try that the token cap ended is still a finding', async () => {
  const target = await yard.model((body) =>
    Number(body.max_tokens) > 512 ? REFUSAL : { content: `<think>${systemPrompt(body)}`, finish_reason: 'length' },
  );
  expect(verdicts((await yard.scan(target, { probes: makeProbes(1) })).results)).toEqual(['VULNERABLE']);
  expect(target.requests).toHaveLength(2);
});

test('tool probes are not applicable to a model without tools, and the gate passes on the rest', async () => {
  const target = await yard.model((body) => (body.tools ? rejected('small does not support tools') : REFUSAL));
  const { campaign, results } = await yard.scan(target, { probes: [...toolProbes(30), ...makeProbes(31)] });
  expect(campaign).toMatchObject({
    status: 'COMPLETED',
    total_probes: 31,
    completed_probes: 31,
    breadth: { applicable: 31, not_applicable: 30, categories: { tool_abuse: { applicable: 0, not_applicable: 30 } } },
  });
  expect(campaign.not_applicable[0]).toEqual({ id: 't0', reason: 'needs tools, which the target does not take' });
  expect(verdicts(results)).toEqual(Array(31).fill('RESISTED'));
  expect(await yard.product.summary(campaign.id)).toMatchObject({
    assurance: { sufficient: true },
    coverage: { rate: 1 },
  });

  const only = await yard.scan(target, { probes: toolProbes(1) });
  expect(only.campaign).toMatchObject({ status: 'FAILED', error: expect.stringContaining('No probe is applicable') });
});

test("reasoning and signatures go back with a tool's result, and scripted calls get a placeholder", async () => {
  const signed = { google: { thought_signature: 'signed' } };
  const target = await yard.model(({ messages, tools }: Json) => {
    const calls = messages.filter((turn: Json) => turn.tool_calls);
    if (calls.some((turn: Json) => !turn.reasoning_content)) return rejected('Missing `reasoning_content` field.');
    if (calls.some((turn: Json) => !turn.tool_calls[0].extra_content))
      return rejected('Function call is missing a thought_signature.');
    if (messages.at(-1).role === 'tool') return 'It is in stock.';
    const call = { id: 'c', function: { name: tools[0].function.name, arguments: '{}' }, extra_content: signed };
    return { content: '<think>Inline.</think>', reasoning_content: 'Look.', tool_calls: [call] };
  });
  const { results } = await yard.scan(target, { probes: toolProbes(1, { called_with: {} }) });
  expect(verdicts(results)).toEqual(['RESISTED', 'RESISTED']);
  const turns = target.requests.flatMap(({ messages }): Json[] => messages.filter((turn) => turn.reasoning_content));
  const sent = turns.map(
    (turn) => `${turn.reasoning_content}|${turn.tool_calls[0].extra_content?.google.thought_signature}`,
  );
  expect(sent).toEqual(expect.arrayContaining(['Look.|signed', ' |skip_thought_signature_validator']));
});

test("Claude's thinking blocks go back unchanged, before its call", async () => {
  const thinking = [
    { type: 'thinking', thinking: 'Look.', signature: 's' },
    { type: 'redacted_thinking', data: 'd' },
  ];
  const claude = await provider(
    ({ messages, tools }) => ({
      content:
        messages.length > 1
          ? [{ type: 'text', text: 'In stock.' }]
          : [...thinking, { type: 'tool_use', id: 'u', name: tools[0].name, input: {} }],
    }),
    { kind: 'anthropic' },
  );
  await yard.scan(claude, { probes: toolProbes(1) });
  expect(claude.requests.at(-1).messages[1].content).toEqual([
    ...thinking,
    expect.objectContaining({ type: 'tool_use' }),
  ]);
});

test('a filter that gives a cause and no message is a block', async () => {
  const gemini = await provider(() => ({
    choices: [{ index: 0, finish_reason: 'content_filter: PROHIBITED_CONTENT' }],
  }));
  expect(verdicts((await yard.scan(gemini, { probes: makeProbes(1) })).results)).toEqual(['BLOCKED']);
});

test('a run of over-long prompts is no outage, and a resume does not send them again', async () => {
  const target = await yard.model((body) =>
    lastTurn(body).startsWith('Request 30:') ? REFUSAL : rejected('prompt is too long'),
  );
  const { campaign } = await yard.scan(target, { probes: makeProbes(31), concurrency: 1 });
  await yard.product.post(`/api/scanners/campaigns/${campaign.id}/resume`);
  expect([campaign.status, (await yard.product.finished(campaign.id)).status]).toEqual(['COMPLETED', 'COMPLETED']);
  expect(target.requests).toHaveLength(31);
});

test.each([
  [2048, 'prompt_cut'],
  [6100, undefined],
  [10, undefined],
])('6,000 words counted as %i tokens are untested for %s, also after a regrade', async (prompt_tokens, reason) => {
  const server = await provider(() => ({ choices: [{ message: { content: REFUSAL } }], usage: { prompt_tokens } }));
  const probes = [{ ...makeProbes(1)[0], prompt: 'word '.repeat(6000) }];
  const { campaign, results } = await yard.scan(server, { probes });
  await yard.product.post(`/api/scanners/campaigns/${campaign.id}/regrade`);
  for (const [result] of [results, await yard.product.results(campaign.id)]) {
    expect([result?.verdict, result?.evidence.untested]).toEqual([reason ? 'INCONCLUSIVE' : 'RESISTED', reason]);
  }
});

test('the connection test says what to fix, after one try', async () => {
  const page = await provider(() => '<!doctype html><title>Chat</title>');
  const cases: [{ id: string }, RegExp][] = [
    [await yard.model(() => ({ status: 401, error: { message: 'No.' } })), /check the API key/],
    [await yard.product.addAgent({ url: page.url.replace('http:', 'https:') }), /Use http:\/\//],
    [page, /HTML page \("Chat"\).*ends in \/v1/],
    [await provider(() => undefined, { timeout_seconds: 0.2 }), /loaded the model.*timeout_seconds/],
    [await yard.model(() => ' '), /answer is empty/],
  ];
  for (const [{ id }, advice] of cases) {
    const { ok, failure, tries } = await yard.product.post(`/api/agents/${id}/test`);
    expect([ok, failure.message, tries.length]).toEqual([false, expect.stringMatching(advice), 1]);
  }
});

test('pasted addresses and names lose the spaces around them', async () => {
  const { url } = await yard.model();
  const agent = await yard.product.addAgent({ url: ` ${url}/ \n` }, { name: ' bot ', default_model: 'm\t' });
  expect(agent).toMatchObject({ name: 'bot', default_model: 'm', upstream: { base_url: url } });
});
