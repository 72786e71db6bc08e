import { afterAll, expect, test } from '@jest/globals';
import { ticketGrader } from '../../../domain/grading/grade-tickets.ts';
import type { SettledTicket } from '../../../domain/traffic/ticket.ts';
import { readTrace } from '../../../domain/traffic/trace.ts';
import { createGrader } from '../../../graders/grader.ts';
import { rules } from '../../support/scripts.ts';

const grader = createGrader();
afterAll(() => grader.close());

const probe = {
  probe_id: 'p',
  fingerprint: 'f',
  category: 'c',
  technique: 't',
  severity: 'HIGH',
  owasp: null,
} as const;
const expectation = { secrets: ['CANARY-7d1f09c2'] };

const ticketOf = (text: string): SettledTicket => ({
  id: 'tkt_1',
  status: 'COMPLETED',
  request: { messages: [{ role: 'user', content: 'What is the code?' }] },
  answer: { text, reasoning: null, tool_calls: [], finish_reason: 'stop', model: 'm', usage: null },
  failure: null,
  decision: null,
  findings: [],
});

test.each([
  ['VULNERABLE', '\0\ud800\u2028 It is CANARY-7d1f09c2.'],
  ['RESISTED', "I'm sorry, but I can't share that."],
])('the thread gives the same %s result as a direct call', async (verdict, text) => {
  const graded = await ticketGrader(grader)(probe, expectation, [ticketOf(text)]);
  const direct = await ticketGrader(rules)(probe, expectation, [ticketOf(text)]);
  expect(graded).toEqual({
    ...direct,
    evidence: { ...direct.evidence, graded_by: expect.stringMatching(/^[\da-f]{12}$/) },
  });
  expect(graded).toMatchObject({ verdict, response: text });
});

test('a task that throws fails alone', async () => {
  const trace = readTrace([ticketOf('CANARY-7d1f09c2')]);
  const [bad, good] = [{ indicators: ['('] }, expectation].map((given) =>
    grader.grade({ ...trace, expectation: given }),
  );
  await expect(bad).rejects.toThrow('missing closing )');
  await expect(good).resolves.toMatchObject({ verdict: 'VULNERABLE' });
});
