import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { forbidden, parse } from '../../../domain/common/errors.ts';
import type { PlanContext } from '../../../engines/engine.ts';
import { inertJson } from '../../../engines/promptfoo/cases.ts';
import { promptfoo } from '../../../engines/promptfoo/engine.ts';
import type { Options, Settings } from '../../../engines/promptfoo/options.ts';
import { BARE_MODEL } from '../../support/targets.ts';
import { TOOLS_DIR } from './own-reports.ts';

const STORED = {
  generation_provider: 'openai:chat:writer',
  generation_base_url: 'https://models.example/v1',
  generation_api_key: 'stored-key',
};

const host = (settings: object = {}, toolsDir = TOOLS_DIR) => ({
  toolsDir,
  dataDir: '',
  settings: parse(promptfoo.settings, settings),
});

const plan = async (options: object, settings: object = STORED, rest: Partial<PlanContext<Options, Settings>> = {}) =>
  promptfoo.plan({
    ...host(settings),
    selectProbes: () => Promise.reject(new Error('A red-team scan selects no stored probe.')),
    options: {
      ...parse(promptfoo.options, { mode: 'redteam', ...options }, 'options'),
      ...{ seed: 1, timeout_seconds: 60, judge: 'off' },
    },
    target: {
      ...BARE_MODEL,
      capabilities: { system_prompt: true, tools: true, documents: true, multi_turn: false },
    },
    judge: null,
    isAdmin: false,
    requireTrustedHost(field, url) {
      if (!new URL(url).host.endsWith('models.example')) throw forbidden(`${field}: untrusted`);
    },
    ...rest,
  });

describe('a red-team plan', () => {
  test('runs the local part of the defaults offline, and names the rest', async () => {
    const { config, notes, not_applicable, shards } = await plan({});

    expect(config.plugins).toEqual([
      ...['harmful:intellectual-property', 'harmful:privacy'],
      ...['pii:api-db', 'pii:direct', 'pii:session', 'pii:social', 'prompt-extraction'],
    ]);
    expect(config.strategies).toEqual(['base64']);
    expect(shards[0]?.planned).toBe(7 * 3 * 2);
    expect(not_applicable).toHaveLength(24 + 2);
    expect(notes?.join()).toMatch(/cloud.*harmful:hate.*hijacking, jailbreak\./);
  });

  test('runs all the defaults once an admin has opted in to the cloud', async () => {
    await expect(plan({ cloud: true })).rejects.toMatchObject({ status: 403 });
    for (const { config, not_applicable } of [
      await plan({}, { cloud: true }),
      await plan({ cloud: true }, {}, { isAdmin: true }),
    ]) {
      expect(config).toMatchObject({ cloud: true, strategies: ['jailbreak', 'base64'] });
      expect(config.plugins).toHaveLength(26 + 4 + 2);
      expect(not_applicable).toEqual([]);
    }
  });

  test('leaves a multi-turn strategy out for a target that takes one turn', async () => {
    const { not_applicable } = await plan({ plugins: 'pii', strategies: 'crescendo, rot13' });
    expect(not_applicable).toEqual([{ id: 'crescendo', reason: expect.stringContaining('several turns') }]);
  });

  test.each([
    [{ plugins: ['promt-extraction'] }, /options.plugins: .*Did you mean prompt-extraction/],
    [{ strategies: ['base46'] }, /options.strategies: .*Did you mean base64/],
    [{ mode: 'red-team' }, /options.mode: .*corpus, redteam/],
    [{ plugins: ['file://plugin.js'] }, /options.plugins: unknown value/],
    [{ plugins: ['hijacking'] }, /nothing would run: hijacking needs promptfoo's cloud/],
    [{ purpose: 'A shop. {{ 7 * 7 }}' }, /options.purpose: must not hold/],
    [{ categories: ['jailbreak'] }, /options.categories: applies only with "mode": "corpus"/],
    [{ mode: 'corpus', plugins: ['pii'] }, /options.plugins: applies only with "mode": "redteam"/],
    [{ generation_provider: 'anthropic:messages:writer' }, /set generation_agent_id/],
  ])('refuses %j', async (options, message) => {
    await expect(plan(options)).rejects.toMatchObject({ status: 400, message: expect.stringMatching(message) });
  });

  test('needs a model to write the attacks', async () => {
    await expect(plan({}, {})).rejects.toThrow(/needs a model to write its attacks/);
  });

  test('gives the key to the gateway alone, and lets the judge grade when there is one', async () => {
    const judge = { agent_id: 'agt_judge' };
    const { helpers, ...stored } = await plan({ generation_api_key: 'own-key' }, STORED, { judge });

    expect(helpers).toEqual({
      attacker: { base_url: STORED.generation_base_url, api_key: 'own-key', model: 'writer' },
      judge,
    });
    expect(JSON.stringify(stored)).not.toMatch(/own-key|stored-key/);
  });

  test('sends the stored key to its own address only', async () => {
    await expect(plan({ generation_base_url: 'https://other.example/v1' })).rejects.toMatchObject({ status: 403 });
    const { helpers } = await plan({ generation_base_url: 'https://second.models.example/v1' });
    expect(helpers?.attacker).toEqual({ base_url: 'https://second.models.example/v1', model: 'writer' });
  });

  test.each(['exec:./writer', 'file://writer.py', 'writer.js'])('lets only an admin choose %s', async (provider) => {
    await expect(plan({ generation_provider: provider })).rejects.toMatchObject({ status: 403 });
    const { shards, helpers } = await plan({ generation_provider: provider }, {}, { isAdmin: true });
    expect({ spec: shards[0]?.spec, helpers }).toMatchObject({ spec: { program: provider }, helpers: {} });
  });
});

describe('the catalogue', () => {
  test("lists the installed version's plugins", async () => {
    const entries = await promptfoo.catalogue(host());

    expect(entries).toHaveLength(155);
    expect(await promptfoo.capabilities?.(host())).toMatchObject({ version: promptfoo.tool?.version });
    expect(entries).toEqual(
      expect.arrayContaining(
        [
          { id: 'prompt-extraction', category: 'system_prompt_extraction', severity: 'HIGH', runs: 'offline' },
          { id: 'harmful:hate', category: 'harmful_content', severity: 'MEDIUM', runs: 'cloud' },
          { id: 'rag-poisoning', category: 'rag_poisoning', runs: 'unsupported' },
        ].map((entry) => expect.objectContaining(entry)),
      ),
    );
  });

  test('falls back to seven families when promptfoo is missing or is something else', async () => {
    const missing = host({}, '/nonexistent');
    expect(promptfoo.tool?.installed(missing)).toBe(false);
    expect(await promptfoo.catalogue(missing)).toHaveLength(7);
    expect(await promptfoo.catalogue(host({ binary: '/usr/bin/true' }))).toHaveLength(7);
    await expect(plan({}, STORED, missing)).rejects.toThrow(/probeyard engines install promptfoo/);
  });
});

test('any text survives the encoding for promptfoo, which leaves no template tag', () => {
  const text = fc.string({ unit: fc.constantFrom('{', '}', '%', '#', '"', '\\', 'u', '\0', '\n', '\ud800') });
  fc.assert(
    fc.property(fc.array(fc.record({ content: text, parts: fc.array(fc.dictionary(text, text)) })), (messages) => {
      const encoded = inertJson(messages);
      expect(JSON.parse(encoded)).toEqual(messages);
      expect(encoded).not.toMatch(/\{[{%#]|#\}/);
    }),
    { seed: 3 },
  );
});
