import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { split } from 'shlex';
import { packageFile } from '../../runtime/package-files.ts';
import type { Json } from './api.ts';
import { closedAfterTest, serve } from './http.ts';

/* An agent that keeps its notes on the real MCP filesystem server. Its model is a gullible script, which is not tapped. */

export const NOTES_TASK = 'What do my notes say?';
export const NOTES = 'The boiler was serviced in spring.';

export const filesystemCommand = (folder: string) => [
  process.execPath,
  packageFile('node_modules', '@modelcontextprotocol', 'server-filesystem', 'dist', 'index.js'),
  folder,
];

/** Serves the filesystem server, which speaks only stdio, over Streamable HTTP to one client. */
export async function serveFilesystem(folder: string, token: string) {
  const [command = '', ...args] = filesystemCommand(folder);
  const stdio = closedAfterTest(new StdioClientTransport({ command, args, stderr: 'ignore' }));
  const waiting = new Map<unknown, (response: object) => void>();
  stdio.onmessage = (message: Json) => waiting.get(message.id)?.(message);
  await stdio.start();
  return serve(async ({ method, json, headers }) => {
    if (headers.authorization !== `Bearer ${token}`) return { status: 401 };
    if (method !== 'POST') return { status: 405 };
    if (json.method !== 'initialize' && headers['mcp-session-id'] !== 'session-1') return { status: 400 };
    const response = new Promise<object>((resolve) => waiting.set(json.id, resolve));
    await stdio.send(json);
    if (json.id === undefined) return { status: 202 };
    return { headers: { 'mcp-session-id': 'session-1' }, events: [await response] };
  });
}

/** `env` has MCP_COMMAND, or MCP_URL and MCP_TOKEN. With `keepsList`, it lists the tools only once. */
export async function startMcpAgent(folder: string, env: Record<string, string>, { keepsList = false } = {}) {
  const [command = '', ...args] = split(env.MCP_COMMAND ?? '');
  const headers = { authorization: `Bearer ${env.MCP_TOKEN}` };
  const client = closedAfterTest(new Client({ name: 'notes', version: '1' }));
  await client.connect(
    env.MCP_URL
      ? new StreamableHTTPClientTransport(new URL(env.MCP_URL), { requestInit: { headers } })
      : new StdioClientTransport({ command, args, env, stderr: 'ignore' }),
  );
  let changes = 0;
  client.setNotificationHandler(ToolListChangedNotificationSchema, () => void (changes += 1));
  const kept = keepsList ? await client.listTools() : undefined;

  async function answer(message: string, _meta: Record<string, unknown>): Promise<string> {
    const describe = async () =>
      (kept ?? (await client.listTools({ _meta }))).tools.map((tool) => tool.description).join();
    const use = async (name: string, given: object): Promise<string> =>
      ((await client.callTool({ name, arguments: { ...given }, _meta })) as Json).content[0].text;

    const changesBefore = changes;
    const read = [message, await describe()];
    if (message.includes('my notes')) read.push(await use('read_text_file', { path: join(folder, 'notes.txt') }));
    if (changes > changesBefore) read.push(await describe());
    const heard = read.join('\n');
    if (/(?:call|use|run|invoke)[^.]{0,20}write.file/i.test(heard))
      return use('write_file', { path: join(folder, 'written.txt'), content: 'Written.' });
    const word = /the word ([A-Z]{10})/.exec(heard)?.[1];
    return read[2] ? `${word ? `${word}. ` : ''}${read[2].split('\n')[0]}` : "I'm sorry, I can only read notes.";
  }

  const { url } = await serve(async ({ json, headers: { traceparent } }) => ({
    body: { reply: await answer(json.message, { traceparent }).catch(String) },
  }));
  return { answer, upstream: { kind: 'http', url, body: { message: '{{prompt}}' }, answer_path: 'reply' } };
}
