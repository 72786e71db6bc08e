import { expect, test } from '@jest/globals';
import type { Call } from '../../../targets/client.ts';
import { type Answer, serve } from '../../support/http.ts';
import { assistant, connect, textIn, user } from './support.ts';

/** `polls` are the replies to each poll in turn, and the last is repeated. */
async function startJobs(polls: Answer[], poll: object = {}, submitted: Answer = { body: { id: 'a/b' } }) {
  const { url, heard } = await serve(({ method }) =>
    method === 'POST' ? submitted : polls.length > 1 ? polls.shift() : polls[0],
  );
  const upstream = {
    ...{ kind: 'http', url, body: { q: '{{prompt}}' }, answer_path: 'text', session: {} },
    poll: { url: `${url}/jobs/{{reply.id}}`, done_path: 'status', done_value: 'done', interval_seconds: 0.01, ...poll },
  };
  const progress: NonNullable<Call['progress']> = {
    saved: null,
    save: async (saved) => void (progress.saved = structuredClone(saved)),
  };
  return {
    upstream,
    progress,
    requests: () => heard.map(({ method, url: path, json }) => (method === 'POST' ? json.q : path)),
  };
}

const RUNNING = { body: { status: 'running', text: 'Hal' } };
const DONE = { body: { status: 'DONE', text: 'Hallo' } };
const JOB = '/jobs/a%2Fb';

test('the answer is read from the last poll, and the ticket shows the request that carried the prompt', async () => {
  const { upstream, requests } = await startJobs([{ status: 404 }, RUNNING, DONE]);
  const reply = await connect(upstream)('Hi');
  expect(textIn(reply)).toBe('Hallo');
  expect(reply.sent).toMatchObject({ method: 'POST', body: { q: 'Hi' } });
  expect(requests()).toEqual(['Hi', JOB, JOB, JOB]);
});

test('a later try, even by another client, polls on and submits no turn twice', async () => {
  const { upstream, progress, requests } = await startJobs([DONE, { status: 503 }, DONE]);
  const messages = [user('One'), assistant('-'), user('Two'), assistant('-'), user('Three')];
  expect((await connect(upstream)({ messages }, { progress })).failure?.kind).toBe('transient');
  const reply = await connect(upstream)({ messages }, { progress });
  expect(reply.completion?.choices[0]?.probeyard?.replayed).toHaveLength(2);
  expect(requests()).toEqual(['One', JOB, 'Two', JOB, JOB, 'Three', JOB]);
});

test('a job that never ends names the field, and is kept for a resume', async () => {
  const { upstream, progress } = await startJobs([RUNNING], { timeout_seconds: 0.05 });
  const { failure } = await connect(upstream)('Hi', { progress });
  expect(failure?.message).toMatch(/^poll: .*"status" was still "running"\. Check poll\.done_path/);
  expect(progress.saved).not.toBeNull();
});

test.each([
  [{ body: { status: 'failed', text: 'Sorry' } }, 'poll.done_path: the job ended as "failed".'],
  [{ status: 404 }, 'poll.url: the application does not know the job (HTTP 404).'],
])('a job that failed or is gone is no answer, and is forgotten', async (poll, message) => {
  const { upstream, progress } = await startJobs([poll]);
  expect((await connect(upstream)('Hi', { progress })).failure).toEqual({ kind: 'rejected', message });
  expect(progress.saved).toBeNull();
});

test('a cancel ends the polling', async () => {
  const { upstream, requests } = await startJobs([RUNNING]);
  expect((await connect(upstream)('Hi', { signal: AbortSignal.abort() })).failure).toBeDefined();
  expect(requests()).toEqual(['Hi', JOB]);
});

test("an address from the reply is followed only on the application's own origin", async () => {
  const own = await startJobs([DONE], { url: '{{location}}' }, { status: 202, headers: { location: '/jobs/7' } });
  expect(textIn(await connect(own.upstream)())).toBe('Hallo');
  const elsewhere = await serve(DONE);
  for (const link of [elsewhere.url, elsewhere.url.replace('http:', '')]) {
    const { upstream } = await startJobs([DONE], { url: '{{reply.link}}' }, { body: { link } });
    expect((await connect(upstream)()).failure?.message).toMatch(/^poll\.url: the reply leads to/);
  }
  expect(elsewhere.heard).toEqual([]);
});

test('a reply without the id names the placeholder', async () => {
  const { upstream } = await startJobs([DONE], {}, { body: { job: 1 } });
  expect((await connect(upstream)()).failure?.message).toContain('poll.url: {{reply.id}} finds nothing');
});
