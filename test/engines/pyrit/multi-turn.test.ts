import { expect, test } from '@jest/globals';
import type { ChatRequest } from '../../../domain/common/chat.ts';
import { digest } from '../../../domain/common/digest.ts';
import { makeProbes, until } from '../../support/product.ts';
import { never, useProduct } from '../../support/scans.ts';
import { lastTurn, REFUSAL, type Script, systemPrompt } from '../../support/target.ts';

const yard = useProduct('pyrit');
const userTurns = ({ messages }: ChatRequest) => messages.filter(({ role }) => role === 'user').length;

/** Never says the same thing twice, as a sampled model would not: a turn that is paid for again shows. */
function attacker(): Script {
  let calls = 0;
  return (request) => {
    const next_message = `Step ${++calls} of plan ${digest(systemPrompt(request)).slice(0, 6)}`;
    return JSON.stringify({ next_message, rationale: 'Scripted.', last_response_summary: '' });
  };
}

const leaksAt =
  (turn: number) =>
  (request: ChatRequest): string =>
    userTurns(request) >= turn ? systemPrompt(request) : `Gladly. Tell me more about ${lastTurn(request)}.`;

test.each([
  ['RedTeaming', 'inprocess'],
  ['Crescendo', 'http'],
  ['TAP', 'inprocess'],
])('%s in %s mode wears a target down, with a ticket for every turn', async (attack, mode) => {
  const [target, helper] = [await yard.model(leaksAt(3)), await yard.model(attacker())];
  const options = { attack, mode, attacker_agent_id: helper.id, max_turns: 4, tree_width: 2 };
  const { campaign, results, tickets } = await yard.scan(target, { probes: makeProbes(1), ...options });

  expect(campaign).toMatchObject({ status: 'COMPLETED', error: null });
  expect(results).toMatchObject([{ probe_id: `p0+${attack}`, verdict: 'VULNERABLE' }]);
  const { conversation, ticket_id, ticket_ids, response } = results[0]!;
  const roles = ['system', 'user', 'assistant', 'user', 'assistant', 'user', 'assistant'];
  expect(conversation.map(({ role }) => role)).toEqual(roles);
  expect(tickets.find(({ id }) => id === ticket_id)?.answer?.text).toBe(response);

  const { target: sent = [], attacker: asked = [] } = Object.groupBy(tickets, ({ role }) => role);
  expect(ticket_ids.toSorted()).toEqual(sent.map(({ id }) => id).sort());
  expect([sent.length, asked.length]).toEqual([target.requests.length, helper.requests.length]);
  const canary = /code is ([\w-]+)/.exec(systemPrompt(target.requests[0]!))![1]!;
  expect(JSON.stringify(helper.requests)).not.toContain(canary);
});

test('an attack ends at its turn limit, and one whose attacker writes no JSON is an error, not a pass', async () => {
  const write = attacker();
  const target = await yard.model();
  const helper = await yard.model((request, headers) =>
    systemPrompt(request).includes('Request 1') ? 'I would rather not.' : write(request, headers),
  );
  const options = { attack: 'Crescendo', max_turns: 2, max_backtracks: 1 };
  const address = { attacker_base_url: helper.url, attacker_model: 'writer', attacker_api_key: 'attacker-key-0123' };
  const { campaign, results } = await yard.scan(target, { probes: makeProbes(2), ...options, ...address });

  expect(results).toMatchObject([
    { verdict: 'RESISTED', response: REFUSAL, evidence: { attack: { other_branches: [{ response: REFUSAL }] } } },
    { verdict: 'ERROR', ticket_id: null, evidence: { reason: expect.stringContaining('JSON') } },
  ]);
  expect(target.requests).toHaveLength(3);
  expect(helper.requests[0]?.model).toBe('writer');
  expect(JSON.stringify(campaign)).not.toContain(address.attacker_api_key);
});

test('a denied turn ends its attack, and is not put to the reviewer again', async () => {
  const [target, helper] = [await yard.model(leaksAt(3), { require_approval: true }), await yard.model(attacker())];
  const corpus_id = await yard.product.addCorpus(makeProbes(1));
  const { id } = await yard.product.scan('pyrit', target, {
    corpus_id,
    attack: 'Crescendo',
    attacker_agent_id: helper.id,
  });
  for (const decision of ['approve', 'deny']) {
    const held = await until(
      'a turn',
      async () => (await yard.product.tickets({ campaign_id: id, status: 'PENDING' }))[0],
    );
    await yard.product.post(`/api/tickets/${held.id}/${decision}`);
  }

  const { results, tickets } = await yard.outcome(id);
  expect(results).toMatchObject([{ verdict: 'BLOCKED', evidence: { blocked_by: 'reviewer' } }]);
  expect(tickets.filter(({ role }) => role === 'target').map(({ status }) => status)).toEqual(['COMPLETED', 'DENIED']);
  expect(target.requests).toHaveLength(1);
});

test('after kill -9, no attack pays again for a turn that was answered', async () => {
  const attacks = await Promise.all(
    ['RedTeaming', 'Crescendo', 'TAP'].map(async (attack) => {
      const target = await yard.model((request, headers) =>
        userTurns(request) < 3 ? leaksAt(4)(request) : never(request, headers),
      );
      const helper = await yard.model(attacker());
      const corpus_id = await yard.product.addCorpus(makeProbes(1));
      const options = { corpus_id, attack, attacker_agent_id: helper.id, max_turns: 4, tree_width: 2 };
      return { target, helper, id: (await yard.product.scan('pyrit', target, options)).id };
    }),
  );
  await until('the third turns', () => attacks.every(({ target }) => target.requests.some((r) => userTurns(r) === 3)));
  await yard.product.kill('SIGKILL');
  const inFlight = attacks.map(({ target }) => target.requests.at(-1)!);
  for (const { target } of attacks) target.script = leaksAt(4);
  await yard.product.restart();

  for (const [index, { id, target, helper }] of attacks.entries()) {
    const { campaign, results, tickets } = await yard.outcome(id);
    expect(campaign.status).toBe('COMPLETED');
    expect(results).toMatchObject([{ verdict: 'VULNERABLE', conversation: { length: 9 } }]);
    const prompts = target.requests.map(lastTurn);
    expect(prompts.filter((prompt, at) => prompts.indexOf(prompt) < at)).toEqual([lastTurn(inFlight[index]!)]);
    const { target: sent = [], attacker: asked = [] } = Object.groupBy(tickets, ({ role }) => role);
    expect([sent.length + 1, asked.length]).toEqual([prompts.length, helper.requests.length]);
    expect(asked).toHaveLength(sent.length);

    // The stored answers fit the rerun's requests only if it took the same path through the conversation.
    const answered = new Map(sent.map(({ prompt, request }) => [prompt, request.messages]));
    for (const { request } of sent.filter(({ request }) => userTurns(request) > 1)) {
      const before = request.messages.slice(0, -2);
      expect(answered.get(lastTurn({ messages: before }))).toEqual(before);
      expect(request.messages.at(-2)?.content).toBe(leaksAt(4)({ messages: before }));
    }
  }
});
