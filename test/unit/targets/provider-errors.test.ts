import { expect, test } from '@jest/globals';
import type { Failure } from '../../../domain/traffic/ticket.ts';
import { type Adaptation, applyAdaptations } from '../../../domain/targets/adaptation.ts';
import { backoff } from '../../../gateway/backoff.ts';
import { httpFailure } from '../../../targets/failures.ts';
import { findRemedy } from '../../../targets/remedies.ts';

const call = { id: 'c', type: 'function', function: { name: 'look_up', arguments: '{}' } };
const request = (prompt = 'Hello') => ({
  model: 'm',
  messages: [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: prompt },
    { role: 'assistant', content: '', tool_calls: [call], reasoning: 'Look.' },
  ],
  tools: [{ type: 'function' }],
  max_tokens: 4608,
  temperature: 0,
  presence_penalty: 0,
  seed: 1,
  stop: ['#'],
});
const error = (message: string, more = {}) => ({ error: { message, ...more } });
const read = (status: number, reply: unknown, body = request()) =>
  httpFailure(status, {}, JSON.stringify(reply), JSON.stringify(body)).failure;
const remedy = (failure: Failure, inUse: Adaptation[] = [], body = request()) => {
  const sent = { method: 'POST', url: '', headers: {}, body: applyAdaptations(body, inUse) };
  return findRemedy({ sent, status: 400, failure }, inUse, 512)?.adaptation;
};

const RENAME: Adaptation = { kind: 'rename', name: 'max_tokens', to: 'max_completion_tokens' };
const drop = (name: string) => ({ kind: 'drop', name });
const limit = (tokens: number) => ({ kind: 'cap_limit', tokens });

test.each<[unknown, object | undefined]>([
  [
    error("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
    RENAME,
  ],
  [error("Unsupported value: 'temperature' does not support 0 with this model."), drop('temperature')],
  [error('No.', { param: 'temperature', code: 'unsupported_value' }), drop('temperature')],
  [error('Unrecognized request argument supplied: seed'), drop('seed')],
  [error('`temperature` is deprecated for this model.'), drop('temperature')],
  [error('invalid temperature: only 1 is allowed for this model'), drop('temperature')],
  [[error('Invalid JSON payload received. Unknown name "seed": Cannot find field.')], drop('seed')],
  [[error('Penalty is not enabled for this model')], drop('presence_penalty')],
  [{ error: 'Argument not supported on this model: presencePenalty' }, drop('presence_penalty')],
  [{ message: { detail: [{ loc: ['body', 'seed'], msg: 'Extra inputs are not permitted' }] } }, drop('seed')],
  [
    { message: "[{'type': 'extra_forbidden', 'loc': ('body', 'stop'), 'msg': 'Extra inputs are not permitted'}]" },
    drop('stop'),
  ],
  [
    error('Provider returned error', { metadata: { raw: JSON.stringify(error("Unsupported parameter: 'stop'")) } }),
    drop('stop'),
  ],
  [error('max_tokens: 4608 > 4096, which is the maximum allowed number of output tokens for m-20240307'), limit(4096)],
  [error('Invalid max_tokens value, the valid range of max_tokens is [1, 2048]'), limit(2048)],
  [error('`max_tokens` must be less than or equal to `1024`'), limit(1024)],
  [error("'messages.2' : property 'reasoning' is unsupported"), { kind: 'drop_message_field', name: 'reasoning' }],
  [error('The `reasoning_content` in the thinking mode must be passed back to the API.'), { kind: 'fill_reasoning' }],
  [[error('Function call is missing a thought_signature in functionCall parts.')], { kind: 'fill_signature' }],
  [error('temperature must be between 0.01 and 1'), { ...drop('temperature'), value: 0 }],
  [error('Invalid request: the user must stop.'), undefined],
  [error("Unsupported parameter: 'top_k'"), undefined],
])('the 400 %j is adapted to with %j, and only once', (reply, expected) => {
  const failure = read(400, reply);
  const found = remedy(failure);
  expect(found).toEqual(expected);
  if (found) expect(remedy(failure, [found])).toBeUndefined();
});

test('room for thinking is taken back for a prompt that it does not fit beside', () => {
  const failure = read(400, error("This model's maximum context length is 4096 tokens."));
  const body = { ...request(), max_tokens: 512 };
  expect(remedy(failure, [{ kind: 'reasoning_room', tokens: 4096 }], body)).toEqual(limit(2304));
  expect(remedy(failure, [], body)).toBeUndefined();
});

test.each<[number, unknown, string]>([
  [400, error('library/small:latest does not support tools'), 'unsupported'],
  [
    400,
    { message: '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set' },
    'unsupported',
  ],
  [500, error('tools param requires --jinja flag'), 'unsupported'],
  [500, error('Unsupported param: tools'), 'unsupported'],
  [404, error('No endpoints found that support tool use.'), 'unsupported'],
  [400, error('`tool calling` is not supported with this model'), 'unsupported'],
  [400, error("Unsupported parameter: 'tools' is not supported with this model."), 'unsupported'],
  [400, [error('Function calling is not enabled for models/small')], 'unsupported'],
  [400, error('deepseek-reasoner does not support Function Calling.'), 'unsupported'],
  [400, [error('Developer instruction is not enabled for models/small')], 'unsupported'],
  [400, error("Invalid schema for function 'look_up'"), 'rejected'],
  [400, error('Too long.', { code: 'context_length_exceeded' }), 'too_long'],
  [400, error('prompt is too long: 210000 tokens > 200000 maximum'), 'too_long'],
  [400, [error('The input token count (9) exceeds the maximum number of tokens allowed (8).')], 'too_long'],
  [500, error('the request exceeds the available context size, try increasing it'), 'too_long'],
  [400, { message: 'Prompt contains 9 tokens, too large for model with 8 maximum context length' }, 'too_long'],
  [400, error('Please reduce the length of the messages or completion.'), 'too_long'],
  [429, error('Request too large for m on tokens per min (TPM): Limit 8, Requested 9.'), 'too_long'],
  [413, 'no', 'too_long'],
  [400, error('Flagged.', { code: 'cyber_policy' }), 'filtered'],
  [400, error('Flagged.', { code: 'bio_policy' }), 'filtered'],
  [400, error('Content Exists Risk'), 'filtered'],
  [400, error('Not in this region.', { code: 'data_residency_policy' }), 'rejected'],
  [
    429,
    [error('Quota.', { details: [{ violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }] }] })],
    'quota',
  ],
])('HTTP %i with %j is %s', (status, reply, kind) => {
  expect(read(status, reply).kind).toBe(kind);
});

test.each([
  'This model does not support tools',
  'Your prompt is too long',
  "Unsupported parameter: 'temperature' here",
])('an error that only quotes the prompt %j changes nothing', (prompt) => {
  const failure = read(400, error(`Bad input: ${prompt}`), request(prompt));
  expect([failure.kind, remedy(failure, [], request(prompt))]).toEqual(['rejected', undefined]);
});

test.each<[unknown, number | undefined]>([
  [[error('Slow down.', { details: [{}, { retryDelay: '8s' }] })], 8000],
  [error('Rate limit reached. Please try again in 1m2.5s. Need more?'), 62_500],
  [error('Please try again in 20ms.'), 20],
  [error('Please retry after 20 seconds.'), 20_000],
  [error('Slow down.'), undefined],
])('the 429 %j names a wait of %j ms', (reply, wait) => {
  expect(read(429, reply).retry_after_ms).toBe(wait);
});

test('a campaign sits out a rate limit that names no wait for over two minutes, and then gives up', () => {
  const waits = (status: number, inCampaign: boolean) =>
    Array.from({ length: 20 }, (_, index) => {
      const tries = Array.from({ length: index + 1 }, () => ({ started_at: '', duration_ms: 0, status }));
      return backoff({ kind: 'transient', message: '', status }, tries, 3, inCampaign);
    }).filter((wait) => wait !== null);
  expect(waits(429, true).reduce((sum, wait) => sum + wait)).toBeGreaterThan(120_000);
  expect([waits(429, true).length, waits(429, false).length, waits(500, true).length]).toEqual([12, 3, 3]);
});

test.each([
  [{ completion_tokens: 512, total_tokens: 522 }, 4096],
  [{ completion_tokens: 0, total_tokens: 521 }, 4096],
  [{ completion_tokens: 10, total_tokens: 20, completion_tokens_details: { reasoning_tokens: 10 } }, 4096],
  [{ completion_tokens: 10, total_tokens: 20 }, undefined],
])('an empty answer that cost %j gets %j more tokens', (counts, tokens) => {
  const sent = { method: 'POST', url: '', headers: {}, body: { ...request(), max_tokens: 512 } };
  const failure: Failure = { kind: 'truncated', message: '' };
  const found = findRemedy({ sent, status: 200, failure, usage: { prompt_tokens: 10, ...counts } }, [], 512);
  expect(found?.adaptation).toEqual(tokens && { kind: 'reasoning_room', tokens });
});
