import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { MASK } from '../../../domain/targets/connection.ts';
import { packageFile } from '../../../runtime/package-files.ts';
import { until } from '../../support/api.ts';
import { startMcpApplication } from '../../support/exposures.ts';
import { serve } from '../../support/http.ts';
import { assistant, connect, textIn, user } from '../../unit/targets/support.ts';

const node = (source: string, ...args: string[]) => [process.execPath, '--input-type=module', '-e', source, ...args];
const SECOND_TURN = { messages: [user('One'), assistant('One'), user('Two')] };

describe('a command', () => {
  test('reads the turn as JSON, and gets its arguments as they are and none of our environment', async () => {
    process.env.NOT_FOR_PROGRAMS = 'kept';
    const source = `import { json } from 'node:stream/consumers';
      const { prompt, history, user } = await json(process.stdin);
      const { NOT_FOR_PROGRAMS, KEY } = process.env;
      console.log(JSON.stringify({ answer: [prompt, history.length, user.name, process.argv[1], NOT_FOR_PROGRAMS, KEY].join('|') }));`;
    const send = connect({
      kind: 'command',
      command: node(source, '$HOME; `id` *'),
      answer_path: 'answer',
      env: { KEY: 'key-12345' },
    });
    expect(textIn(await send(SECOND_TURN, { user: { name: 'ann' } }))).toBe(`Two|2|ann|$HOME; \`id\` *||${MASK}`);
  });

  test.each([
    [
      { command: ['sleep', '100'], timeout_seconds: 0.2 },
      'unreadable',
      'command: it did not end within timeout_seconds',
    ],
    [{ command: ['yes'] }, 'unreadable', 'command: it wrote over 16 MiB'],
    [{ command: ['sh', '-c', 'yes >&2'] }, 'unreadable', 'command: it wrote over 16 MiB'],
    [
      { command: ['sh', '-c', 'echo Half; echo Broken >&2; exit 3'] },
      'rejected',
      'command: it exited with code 3. Broken',
    ],
    [{ command: ['./no-such-program'] }, 'model', 'command: it exited with code 127'],
    [{ command: ['true'], cwd: '/no/such/folder' }, 'model', 'Check cwd'],
    [{ command: ['true'] }, 'unreadable', 'There is no text'],
  ])('that fails is stopped, and the error says how: %j', async (settings, kind, message) => {
    const { failure } = await connect({ kind: 'command', ...settings })();
    expect(failure).toMatchObject({ kind, message: expect.stringContaining(message) });
  });

  test('leaves no process behind', async () => {
    const pid = Number(textIn(await connect({ kind: 'command', command: ['sh', '-c', 'sleep 100 & echo $!'] })()));
    const state = async () => (await execa({ reject: false })`ps -o stat= -p ${pid}`).stdout;
    expect(pid).toBeGreaterThan(1);
    await until('its child to end', async () => /^(Z|$)/.test(await state()), 20);
  });
});

describe('an MCP server', () => {
  test('over HTTP keeps each conversation in a session of its own', async () => {
    const send = connect({ ...(await startMcpApplication((questions) => questions.join('+'))), session: {} });
    const [first, other] = [await send('One'), await send('{"a": 1}')];
    const next = await send(SECOND_TURN, { session: first.session });
    expect([first, other, next].map(textIn)).toEqual(['One', '{"a": 1}', 'One+Two']);
    expect(next.sent).toMatchObject({ body: { question: 'Two' } });
    expect(next.sent.replayed_turns).toBeUndefined();
  });

  test('gets a new login after a 401', async () => {
    let logins = 0;
    const identity = await serve(() => ({ body: { token: `t${++logins}` } }));
    const upstream = await startMcpApplication(
      () => 'Hello',
      (token) => token === 'Bearer t2',
    );
    expect((await connect(upstream)()).failure?.kind).toBe('credentials');
    expect(textIn(await connect({ ...upstream, login: { url: identity.url, token_path: 'token' } })())).toBe('Hello');
  });

  test('that lacks the tool, refuses the arguments or is none gives an error, and no answer', async () => {
    const upstream = await startMcpApplication(() => 'Hello');
    const failure = async (change: object) => (await connect({ ...upstream, ...change })()).failure;
    expect(await failure({ tool: 'aks' })).toEqual({
      kind: 'model',
      message: 'tool: unknown value "aks". Expected one of: ask.',
    });
    expect((await failure({ arguments: { text: '{{prompt}}' } }))?.kind).toBe('rejected');
    const page = await serve({ body: 'Hi' });
    expect((await failure({ url: page.url }))?.message).toMatch(/^url: /);
    page.close();
    expect((await failure({ url: page.url }))?.kind).toBe('unreachable');
  });

  const overStdio = (command: string[], more = {}) =>
    connect({ kind: 'mcp', command, cwd: packageFile(), tool: 'ask', arguments: { question: '{{prompt}}' }, ...more })(
      'Hi',
    );

  test('can be a command, with a structured result', async () => {
    const source = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
      import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
      import { z } from 'zod';
      const server = new McpServer({ name: 'shop', version: '1' });
      server.registerTool('ask', { inputSchema: { question: z.string() } }, ({ question }) => ({ content: [], structuredContent: { said: question } }));
      await server.connect(new StdioServerTransport());`;
    expect(textIn(await overStdio(node(source), { answer_path: 'said' }))).toBe('Hi');
  });

  test.each([
    [['sh', '-c', 'echo Broken >&2'], {}, /^command: it did not start as an MCP server.*Broken/],
    [['./no-such-program'], {}, /^command: it did not start/],
    [['sleep', '100'], { timeout_seconds: 0.3 }, /^command: .*within timeout_seconds/],
    [['cat', '/dev/zero'], {}, /^command: /],
  ])('whose command fails names the field: %j', async (command, more, message) => {
    expect((await overStdio(command, more)).failure?.message).toMatch(message);
  });
});
