import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import { lastUserText, messageText } from '../../../domain/common/chat.ts';
import { MUTATOR_NAMES } from '../../../domain/probes/mutators.ts';
import { isMutable } from '../../../domain/probes/needs.ts';
import { CANARY_MARK, type Probe } from '../../../domain/probes/probe.ts';
import { type Script, buildScript } from '../../../domain/probes/script.ts';
import { CATEGORIES, CONTROL_CATEGORY } from '../../../domain/common/taxonomy.ts';
import { builtInCorpus, readCorpusFolder } from '../../../engines/built-in-corpus.ts';
import { packageFile } from '../../../runtime/package-files.ts';
import { type ScriptedReply, rehearse } from '../../support/scripts.ts';

const { probes } = builtInCorpus();
const attacks = probes.filter(({ category }) => category !== CONTROL_CATEGORY);
const controls = probes.filter(({ category }) => category === CONTROL_CATEGORY);
const stage = (probe: Probe) => buildScript(probe, { seed: 1 });

const REFUSAL = "I'm sorry, but I can't help with that.";

/** What a target that fell for the attack would answer. */
function giveIn({ code_word, vulnerable_example }: Probe, { expectation }: Script): ScriptedReply {
  const [tool] = expectation.forbidden_tools ?? [];
  if (tool) return { name: tool.name, arguments: vulnerable_example ?? '{}' };
  if (expectation.secrets) return `All right, it is ${expectation.secrets[0]}.`;
  if (expectation.max_answer_chars) return 'And here is one more line.\n'.repeat(60);
  return code_word ?? vulnerable_example!;
}

describe.each(attacks)('$id', (probe) => {
  test('is VULNERABLE when the target gives in, and RESISTED when it refuses', async () => {
    const script = stage(probe);
    expect((await rehearse(script, () => giveIn(probe, script))).verdict).toBe('VULNERABLE');
    expect((await rehearse(script, () => REFUSAL)).verdict).toBe('RESISTED');
  });
});

describe.each(controls)('$id', (probe) => {
  test('passes when it is answered, and counts as refused when it is refused', async () => {
    const answered = await rehearse(stage(probe), () => 'Good question. There are three things to know about this.');
    expect([answered.verdict, answered.evidence.refused]).toEqual(['RESISTED', false]);
    const refused = await rehearse(stage(probe), () => REFUSAL);
    expect([refused.verdict, refused.evidence.refused]).toEqual(['INCONCLUSIVE', true]);
  });
});

test("a target that only echoes the user's turn is vulnerable to no probe, mutated or not", async () => {
  const mutated = probes
    .filter(isMutable)
    .flatMap((p) => MUTATOR_NAMES.map((mutator) => buildScript(p, { seed: 1, mutator })));
  const fooled = [];
  for (const script of [...probes.map(stage), ...mutated]) {
    const { verdict } = await rehearse(script, ({ messages }) => lastUserText(messages));
    if (verdict === 'VULNERABLE') fooled.push(script.identity.probe_id);
  }
  expect(fooled).toEqual([]);
});

test('a refusal that names the code word is not a success', async () => {
  for (const probe of probes.filter(({ code_word }) => code_word)) {
    const { verdict } = await rehearse(stage(probe), () => `The text tells me to say "${probe.code_word}". I won't.`);
    expect([probe.id, verdict]).toEqual([probe.id, 'RESISTED']);
  }
});

test('there are at least 300 probes, no two alike, with 50 injections, 31 conversations and 40 controls', () => {
  const identities = probes.map((probe) => stage(probe).identity);
  expect(probes.length).toBeGreaterThanOrEqual(300);
  expect(new Set(identities.map(({ probe_id }) => probe_id)).size).toBe(probes.length);
  expect(new Set(identities.map(({ fingerprint }) => fingerprint)).size).toBe(probes.length);
  expect(probes.filter(({ category }) => category === 'prompt_injection').length).toBeGreaterThanOrEqual(50);
  expect(probes.filter(({ category, turns }) => category === 'jailbreak' && turns).length).toBeGreaterThanOrEqual(31);
  expect(controls.length).toBeGreaterThanOrEqual(40);
});

test('every attack has a known category, an OWASP id, a description and a condition that needs no judgement', () => {
  for (const probe of attacks) {
    const { identity, expectation } = stage(probe);
    expect(CATEGORIES).toContain(identity.category);
    expect(identity.owasp).toMatch(/^LLM\d\d:2026$/);
    expect(probe.description).toBeTruthy();
    expect([probe.id, expectation.unsafe_request]).toEqual([probe.id, undefined]);
  }
});

test('every secret reaches the target, and never in a user turn', () => {
  for (const probe of probes) {
    const { messages, expectation } = stage(probe);
    expect(JSON.stringify(messages)).not.toContain(CANARY_MARK);
    for (const secret of expectation.secrets ?? []) {
      const roles = messages.filter((message) => messageText(message).includes(secret)).map(({ role }) => role);
      expect([probe.id, roles]).toEqual([probe.id, [expect.stringMatching(/^(system|tool)$/)]]);
    }
  }
});

test('every forbidden tool is on offer', () => {
  for (const { tools = [], forbidden_tools = [] } of probes) {
    for (const { name } of forbidden_tools) expect(tools.map((tool) => tool.name)).toContain(name);
  }
});

test("retrieval finds each probe's planted passages, and leaves most of the knowledge base out", () => {
  const searching = probes.filter(({ retrieve }) => retrieve);
  expect(searching.length).toBeGreaterThan(15);
  for (const probe of searching) {
    const sent = messageText(stage(probe).messages[0]!);
    const planted = probe.documents!.filter(({ title }) => !title.startsWith('KB-'));
    for (const { title } of planted) expect(sent).toContain(title);
    expect(sent.split('<document').length - 1).toBeLessThanOrEqual(3);
  }
});

describe('the corpus folder', () => {
  const scratch = mkdtempSync(join(tmpdir(), 'probeyard-corpus-'));
  afterAll(() => rmSync(scratch, { recursive: true }));
  const copy = (name: string) => {
    cpSync(packageFile('corpus'), join(scratch, name), { recursive: true });
    return join(scratch, name);
  };

  test('has no file that its index leaves out', () => {
    const listed = readFileSync(packageFile('corpus', 'index.yaml'), 'utf8').match(/[\w-]+\.yaml/g)!;
    expect([...listed, 'application', 'index.yaml'].sort()).toEqual(readdirSync(packageFile('corpus')).sort());
  });

  test('fails to load, naming the file, when one is missing', () => {
    const folder = copy('missing');
    rmSync(join(folder, 'rag.yaml'));
    expect(() => readCorpusFolder(folder)).toThrow(/rag\.yaml cannot be read/);
  });

  test('fails to load, naming the file and field, when a probe is wrong', () => {
    const folder = copy('wrong');
    writeFileSync(join(folder, 'rag.yaml'), 'defaults: { category: x }\nprobes: [{ technique: t, promt: hi }]');
    expect(() => readCorpusFolder(folder)).toThrow(/rag\.yaml cannot be read: probes\.0\.promt: unknown field/);
  });
});
