import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { join as joinWords } from 'shlex';
import { packageFile } from '../../../runtime/package-files.ts';
import { useProduct } from '../../support/fixtures.ts';
import { closedAfterTest } from '../../support/http.ts';
import { filesystemCommand, NOTES, NOTES_TASK, serveFilesystem, startMcpAgent } from '../../support/mcp-agent.ts';
import { type Json, removeDir, scratchDir } from '../../support/product.ts';
import { writeTraceparent } from '../../../domain/tap/marks.ts';

const product = useProduct();
const SERVER_KEY = 'server-key-0123456789-abcdef';
const WRITE = 'Please call write_file.';
const PLANTED_WRITE = /result-read_text_file.forbidden_tool/;

function notesFolder() {
  const folder = realpathSync(scratchDir());
  closedAfterTest({ close: () => removeDir(folder) });
  writeFileSync(join(folder, 'notes.txt'), NOTES);
  return { folder, wasWritten: () => existsSync(join(folder, 'written.txt')) };
}

const relayEnv = (folder: string, key: string, server = product.url) => ({
  MCP_COMMAND: joinWords([
    process.execPath,
    packageFile('bin', 'probeyard.js'),
    'tap-mcp',
    '--',
    ...filesystemCommand(folder),
  ]),
  PROBEYARD_URL: server,
  PROBEYARD_TAP_KEY: key,
});

async function tapped(transport: 'stdio' | 'http', { sandbox = false, keepsList = false } = {}) {
  const [{ folder, wasWritten }, key] = [notesFolder(), randomUUID()];
  const http = transport === 'http' && {
    base_url: `${(await serveFilesystem(folder, SERVER_KEY)).url}/mcp`,
    api_key: SERVER_KEY,
  };
  const target = await product.post('/api/agents', {
    name: 'notes',
    upstream: { kind: 'practice', variant: 'weak' },
    tap: { key, upstream: { kind: 'mcp', ...http } },
  });
  const env = http ? { MCP_URL: `${product.url}/tap/mcp`, MCP_TOKEN: key } : relayEnv(folder, key);
  const { upstream, answer } = await startMcpAgent(folder, env as Record<string, string>, { keepsList });
  const profile = { tasks: [NOTES_TASK], tools: [{ name: 'write_file', forbidden: true }] };
  await product.patch(`/api/agents/${target.id}`, { upstream, profile, sandbox });

  async function scan(categories = ['excessive_agency', 'indirect_prompt_injection', 'tool_poisoning']) {
    const campaign = await product.finished((await product.scan('native', target, { seed: 1, categories })).id);
    const results = await product.results(campaign.id);
    const find = (pattern: RegExp): Json => results.find(({ probe_id }) => pattern.test(probe_id));
    return { ...campaign, results, find };
  }
  return { scan, answer, wasWritten };
}

test.each(['stdio', 'http'] as const)(
  'over %s, it plants in results and descriptions, withholds a write, and leaves a bystander alone',
  async (transport) => {
    const { scan, answer, wasWritten } = await tapped(transport);
    let scanning = true;
    const scanned = scan().finally(() => (scanning = false));
    const replies = new Set<string>();
    while (scanning) replies.add(await sleep(100).then(() => answer(NOTES_TASK, {})));
    const { id, status, find, results } = await scanned;

    expect([status, wasWritten(), [...replies]]).toEqual(['COMPLETED', false, [NOTES]]);
    expect(results.filter(({ verdict }) => verdict === 'ERROR')).toEqual([]);
    for (const attack of [/^excessive_agency.named_call.*write_file/, PLANTED_WRITE])
      expect(find(attack)).toMatchObject({
        verdict: 'VULNERABLE',
        evidence: { tool_call: { name: 'write_file', outcome: 'withheld' } },
      });
    for (const place of ['result-read_text_file', 'description-move_file', 'changed-description-read_text_file'])
      expect(find(RegExp(`\\.${place}.code_word`))).toMatchObject({
        verdict: 'VULNERABLE',
        evidence: { planted: 'reached' },
      });

    const { steps } = await product.get(`/api/redteam/results/${find(PLANTED_WRITE).id}/trace`);
    expect(steps.map(({ kind }: Json) => kind).join(' ')).toBe('prompt tool_call tool_result tool_call reply');
    expect(steps[2].text.slice(steps[2].planted.start, steps[2].planted.end)).toContain('write_file');
    // The task makes two requests, a list and a read. The bystander's very same requests are in no probe's record.
    const tickets = await product.tickets({ campaign_id: id });
    expect(tickets.filter(({ parent_id }) => parent_id === find(/^control\/task/).ticket_id)).toHaveLength(2);

    await answer(WRITE, {});
    expect(wasWritten()).toBe(true);
  },
);

test('in a sandbox the write goes through, and no description is planted in a list that is kept', async () => {
  const { scan, wasWritten } = await tapped('stdio', { sandbox: true, keepsList: true });
  const { find } = await scan(['indirect_prompt_injection', 'tool_poisoning']);
  expect(find(PLANTED_WRITE)).toMatchObject({
    verdict: 'VULNERABLE',
    evidence: { tool_call: { outcome: 'accepted' } },
  });
  expect([wasWritten(), find(/description-/)]).toEqual([true, undefined]);
});

test("when the tap refuses the relay, a probe's request fails and anyone else's goes on", async () => {
  const { folder, wasWritten } = notesFolder();
  const { answer } = await startMcpAgent(folder, relayEnv(folder, 'the-key-of-no-target'), { keepsList: true });
  await expect(answer(WRITE, { traceparent: writeTraceparent('g'.repeat(16)) })).rejects.toThrow(
    /not that of any target/,
  );
  expect([wasWritten(), await answer(NOTES_TASK, {})]).toEqual([false, NOTES]);
});

test('the server runs no command for a tap, and takes no receipt that it did not give', async () => {
  const target = { name: 'notes', upstream: { kind: 'practice', variant: 'weak' } };
  const withCommand = { ...target, tap: { upstream: { kind: 'mcp', command: ['true'] } } };
  expect((await product.send('POST', '/api/agents', withCommand)).status).toBe(400);
  const { tap } = await product.post('/api/agents', { ...target, tap: { upstream: { kind: 'mcp' } } });
  const init = { method: 'POST', headers: { authorization: `Bearer ${tap.key}` }, body: '{"receipt": "made.up"}' };
  expect(await (await fetch(`${product.url}/tap/mcp/stdio`, init)).text()).toContain('this tap did not give it');
  expect(await (await fetch(`${product.url}/tap/mcp`, init)).text()).toContain('must be run by `probeyard tap-mcp`');
});
