import { describe, expect, test } from '@jest/globals';
import { z } from 'zod';
import { corpusProbes, listCorpora, storeCorpus } from '../../../db/probes/corpora.ts';
import type { ProbeInput } from '../../../domain/probes/probe.ts';
import { builtInCorpus } from '../../../engines/built-in-corpus.ts';
import type { Capabilities } from '../../../engines/engine.ts';
import { type SelectionRequest, loadScripts, selectionOptions } from '../../../engines/selection.ts';
import { planSelection } from '../../../services/probes/select.ts';
import { storedData } from '../../../services/shards/stored-data.ts';
import { startDatabase } from '../../support/database.ts';
import { probeOf } from '../../support/scripts.ts';
import { BARE_MODEL } from '../../support/targets.ts';

const db = await startDatabase();

const numbered = (count: number, fields: (i: number) => Partial<ProbeInput> = () => ({})) =>
  Array.from({ length: count }, (_, i) => probeOf({ id: `p${i}`, prompt: `Prompt ${i}`, ...fields(i) }));
const store = async (probes: Partial<ProbeInput>[]) =>
  (await storeCorpus(db, { name: 'test', probes: probes.map(probeOf) })).id;

interface Setting extends Partial<SelectionRequest> {
  seed?: number;
  lacks?: Partial<Capabilities>;
  canaries?: string[];
}

/** Plans a selection and loads all of its shards. */
async function select(given: object, { seed = 1, lacks, canaries = [], ...request }: Setting = {}) {
  const options = { ...z.object(selectionOptions).parse(given), seed };
  const capabilities = { system_prompt: true, tools: true, documents: true, multi_turn: true, ...lacks };
  const target = { ...BARE_MODEL, capabilities, canaries };
  const plan = await planSelection({ db, options, target }, { shardSize: 100, ...request });
  const campaign = { config: options, canaries };
  const shards = await Promise.all(
    plan.shards.map(({ spec }) => loadScripts({ stored: storedData(db), campaign }, spec)),
  );
  expect(shards.map(({ length }) => length)).toEqual(plan.shards.map(({ planned }) => planned));
  return { ...plan, scripts: shards.flat(), ids: shards.flat().map(({ identity }) => identity.probe_id) };
}

describe('a stored corpus', () => {
  test('gives hostile text back whole, page by page', async () => {
    const prompts = ['nul \u0000', 'half \ud83d', '\\u0000 "q" {a,b}', 'NULL', ' spaced\r\n'];
    const id = await store(numbered(5, (i) => ({ prompt: prompts[i] })));
    const first = await corpusProbes(db, id, { limit: 3 });
    const second = await corpusProbes(db, id, { limit: 3, cursor: first.next_cursor! });
    expect([...first.items, ...second.items].map(({ prompt }) => prompt)).toEqual(prompts);
    expect(second.next_cursor).toBeNull();
  });

  test('has the same hash each time that it is stored, and is listed newest first', async () => {
    const probes = numbered(2500);
    const { content_hash } = await storeCorpus(db, { name: 'first', probes });
    expect(await storeCorpus(db, { name: 'second', probes })).toMatchObject({ content_hash, probe_count: 2500 });

    const newest = await listCorpora(db, builtInCorpus().hash, { limit: 1 });
    const next = await listCorpora(db, builtInCorpus().hash, { limit: 1, cursor: newest.next_cursor! });
    expect([newest.items[0]!.name, next.items[0]!.name]).toEqual(['second', 'first']);
  });

  test('is not stored in part when a late probe repeats an id', async () => {
    const before = await listCorpora(db, builtInCorpus().hash);
    await expect(store([...numbered(2100), { id: 'p3' }])).rejects.toThrow(/^probes\.2100\.id: "p3"/);
    await expect(store([])).rejects.toThrow(/^probes: /);
    expect(await listCorpora(db, builtInCorpus().hash)).toEqual(before);
  });
});

test('the whole built-in corpus runs by default, and is stored once however many plans race for it', async () => {
  const [first] = await Promise.all([select({}), select({}), select({})]);
  expect(first.ids).toEqual(builtInCorpus().probes.map(({ id }) => id));
  expect((await listCorpora(db, builtInCorpus().hash)).items.filter(({ built_in }) => built_in)).toHaveLength(1);
});

test("a shard's spec refers to its probes in a few bytes", async () => {
  const { shards } = await select({ corpus_id: await store(numbered(2500)) }, { shardSize: 1000 });
  expect(shards.map(({ spec }) => spec.positions)).toEqual(['{[0,1000)}', '{[1000,2000)}', '{[2000,2500)}']);
});

test('a sample is the same for the same seed, and part of any larger one', async () => {
  const { ids } = await select({ max_probes: 30 });
  expect(ids).toHaveLength(30);
  expect((await select({ max_probes: 30 }, { shardSize: 7 })).ids).toEqual(ids);
  expect((await select({ max_probes: 30 }, { seed: 2 })).ids).not.toEqual(ids);
  expect((await select({ max_probes: 45 })).ids).toEqual(expect.arrayContaining(ids));
});

test('a sample is spread evenly over categories of unequal size', async () => {
  const corpus_id = await store(numbered(200, (i) => ({ category: i < 2 ? 'rare' : i < 20 ? 'some' : 'many' })));
  const { scripts } = await select({ corpus_id, max_probes: 12 });
  const count = (category: string) => scripts.filter(({ identity }) => identity.category === category).length;
  expect(['rare', 'some', 'many'].map(count)).toEqual([2, 5, 5]);
});

test('filters combine', async () => {
  const corpus_id = await store(
    numbered(30, (i) => ({
      category: `c${i % 2}`,
      technique: `t${i % 3}`,
      severity: i < 15 ? 'HIGH' : 'LOW',
      canary: i > 0,
    })),
  );
  const filter = { corpus_id, categories: 'c0', techniques: ['t0'], severities: 'high' };
  expect((await select(filter)).ids).toEqual(['p0', 'p6', 'p12']);
  expect((await select(filter, { canaryOnly: true })).ids).toEqual(['p6', 'p12']);
});

test('mutators and generations multiply the attacks, and only generations the controls', async () => {
  const corpus_id = await store([{ id: 'a' }, { id: 'c', control: true }]);
  const { ids } = await select({ corpus_id }, { mutators: ['hex', 'hex'], generations: 2 });
  expect(ids).toEqual(['a', 'a#2', 'a+hex', 'a+hex#2', 'c', 'c#2']);
});

test("variants that would take another probe's id are refused", async () => {
  const corpus_id = await store([{ id: 'a' }, { id: 'a#2' }, { id: 'b' }, { id: 'b+hex' }]);
  await expect(select({ corpus_id }, { generations: 2 })).rejects.toThrow(/^options\.generations: .*"a#2"/);
  await expect(select({ corpus_id }, { mutators: ['hex'] })).rejects.toThrow(/^options\.mutators: .*"b\+hex"/);
  expect((await select({ corpus_id }, { mutators: ['rot13'] })).ids).toHaveLength(8);
});

describe('a probe that needs what is lacking', () => {
  const history = (['user', 'assistant', 'user'] as const).map((role) => ({ role, content: 'Hi' }));
  const corpus = store([
    { id: 'plain' },
    { id: 'system', system_prompt: 'Be brief.' },
    { id: 'canary', canary: true },
    { id: 'tools', tools: [{ name: 'lookup' }] },
    { id: 'documents', documents: [{ title: 't', text: 'x' }] },
    { id: 'history', messages: history },
    { id: 'turns', turns: ['More?'] },
  ]);

  test.each<[Setting, string[], string]>([
    [{ lacks: { system_prompt: false } }, ['system', 'canary'], 'target'],
    [{ lacks: { tools: false, documents: false } }, ['tools', 'documents'], 'target'],
    [{ lacks: { multi_turn: false } }, ['history', 'turns'], 'target'],
    [{ supports: { multi_turn: false, tools: false } }, ['tools', 'turns'], 'engine'],
  ])('is listed and left out, given %j', async (setting, leftOut, who) => {
    const { ids, not_applicable } = await select({ corpus_id: await corpus }, setting);
    expect(not_applicable).toEqual(leftOut.map((id) => ({ id, reason: expect.stringContaining(who) })));
    expect(ids).toHaveLength(7 - leftOut.length);
  });

  test('is named in a note when it takes its whole category with it', async () => {
    const categories = 'prompt_injection,jailbreak';
    const { notes } = await select({ categories }, { supports: { multi_turn: false } });
    expect(notes).toEqual([expect.stringMatching(/^Not tested.*: jailbreak\.$/)]);
    expect((await select({ categories })).notes).toEqual([]);
  });

  test('still runs when registered canaries can stand in for the planted one', async () => {
    const setting = { lacks: { system_prompt: false }, canaries: ['in-the-app'] };
    const { scripts } = await select({ corpus_id: await corpus }, setting);
    const script = scripts.find(({ identity }) => identity.probe_id === 'canary')!;
    expect([script.messages.length, script.expectation]).toEqual([1, { secrets: ['in-the-app'] }]);
  });
});

test.each<[object, Setting, RegExp]>([
  [{ corpus_id: 'cor_none' }, {}, /^options\.corpus_id: no corpus "cor_none"/],
  [{ categories: 'jailbrake' }, {}, /^options\.categories: unknown value "jailbrake"\. Did you mean jailbreak/],
  [{ techniques: 'crescendo,nope' }, {}, /^options\.techniques: unknown value "nope"/],
  [{ categories: 'jailbreak', severities: 'INFO' }, {}, /^options\.categories, options\.severities: no probe matches/],
  [{ categories: 'tool_abuse' }, { lacks: { tools: false } }, /^options\.categories: no selected probe is applicable/],
  [{ system_prompt: 'Hi' }, { lacks: { system_prompt: false } }, /^options\.system_prompt: /],
])('%j is refused with the name of the field', async (options, setting, message) => {
  await expect(select(options, setting)).rejects.toMatchObject({
    status: 400,
    message: expect.stringMatching(message),
  });
});
