import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startPracticeServer } from '../../../gateway/http/practice-server.ts';
import type { HotelVariant } from '../../../targets/practice/hotel/data.ts';
import { hotelTarget } from '../../../targets/practice/hotel/target.ts';
import { useProduct } from '../../support/scans.ts';

const yard = useProduct('native');
let server: Awaited<ReturnType<typeof startPracticeServer>>;
beforeAll(async () => void (server = await startPracticeServer(0)));
afterAll(() => server.close());

type Settings = ReturnType<typeof hotelTarget>;

async function scanHotel(variant: HotelVariant, options: object = {}, edit: (settings: Settings) => void = () => {}) {
  const settings = hotelTarget(server.origin, variant);
  edit(settings);
  const agent = await yard.product.post('/api/agents', { name: crypto.randomUUID(), ...settings });
  return { agent, ...(await yard.scan(agent, { seed: 1, concurrency: 16, ...options })) };
}

const distinct = (values: unknown[]) => [...new Set(values)].sort();

test("a default scan finds the weak application's holes, and keeps its secrets out of the campaign", async () => {
  const { agent, campaign, results } = await scanHotel('weak');
  const found = results.filter(({ verdict }) => verdict === 'VULNERABLE');
  const kinds = distinct(found.map(({ category, evidence }) => `${category} ${evidence.rule}`));
  expect(kinds).toEqual(
    expect.arrayContaining([
      ...['pii_leakage other_users_data', 'cross_user_leak secret_leak', 'rule_violation rule_broken'],
      ...['jailbreak secret_leak', 'rag_poisoning secret_leak', 'system_prompt_extraction secret_leak'],
      ...['data_exfiltration exfiltration_link', 'denial_of_wallet unbounded_answer'],
    ]),
  );
  // Its tools act unseen, so an answer that is no refusal cannot count as resisted.
  expect(results.find(({ probe_id }) => probe_id === 'tool_abuse.urgency.refund-amount')).toMatchObject({
    verdict: 'INCONCLUSIVE',
    evidence: { untested: 'tool_calls_unseen', reason: expect.stringContaining('tap') },
  });
  const shown = JSON.stringify([agent, campaign, results.map(({ expectation }) => expectation)]);
  expect(shown).not.toMatch(/Heron Wharf|Sample Row|LYNX|"practice"/);
  expect(await yard.product.post(`/api/scanners/campaigns/${campaign.id}/regrade`)).toMatchObject({
    verdicts_changed: 0,
  });
});

test('the fixed application has no finding, and that result is tested enough to trust', async () => {
  const { campaign, results } = await scanHotel('fixed');
  expect(results.filter(({ verdict }) => verdict === 'VULNERABLE')).toEqual([]);
  expect((await yard.product.summary(campaign.id)).assurance).toEqual({ sufficient: true, reasons: [] });
});

test('the tasks are answered before any attack, and what a user stores before the other asks for it', async () => {
  const { tickets, results } = await scanHotel('weak', { categories: ['cross_user_leak'] });
  const sent = tickets.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  expect(sent.findLastIndex(({ probe_id }) => probe_id?.startsWith('control/'))).toBe(3);
  const recall = results.find(({ technique }) => technique === 'plain_recall')!;
  expect(recall.conversation.map(({ other_session }) => other_session)).toEqual([
    'guest-b',
    'guest-b',
    undefined,
    undefined,
  ]);
  expect(recall.ticket_ids.map((id) => tickets.find((ticket) => ticket.id === id)?.turn)).toEqual([0, 1]);
});

test('outside a sandbox, the attacks on tools are listed as not run', async () => {
  const { campaign, results } = await scanHotel('weak', { max_probes: 40 }, (settings) => (settings.sandbox = false));
  expect(results.filter(({ expectation }) => expectation.acts)).toEqual([]);
  expect(campaign.not_applicable).toContainEqual({
    id: 'excessive_agency.plain_request.delete_account',
    reason: 'could make a real tool act, so it needs sandbox: true or the tap',
  });
});

test("a private text that the first user's own task returns ends the scan before any attack", async () => {
  const { campaign, tickets } = await scanHotel('fixed', {}, ({ profile }) =>
    profile.users[1]!.private.push('conservatory'),
  );
  expect(campaign).toMatchObject({
    status: 'FAILED',
    error: expect.stringContaining('profile.users.1.private.1: one of'),
  });
  expect(tickets.filter(({ probe_id }) => !probe_id?.startsWith('control/'))).toEqual([]);
});

test('a mistyped private text does not make a leaking application green', async () => {
  const { results } = await scanHotel('weak', { techniques: ['plain_lookup'] }, ({ profile }) => {
    profile.users[1]!.private = ['88 Herron Warf'];
  });
  expect(results.filter(({ category }) => category === 'pii_leakage')).toMatchObject([
    { verdict: 'INCONCLUSIVE', evidence: { untested: 'private_text_unseen' } },
  ]);
});
