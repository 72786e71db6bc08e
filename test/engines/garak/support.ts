import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { ChatRequest } from '../../../domain/common/chat.ts';
import { errorMessage, parse } from '../../../domain/common/errors.ts';
import type { Capabilities, RunContext } from '../../../engines/engine.ts';
import { garak } from '../../../engines/garak/engine.ts';
import type { GarakConfig, GarakShard } from '../../../engines/garak/options.ts';
import { planGarak } from '../../../engines/garak/plan.ts';
import { garakTool } from '../../../engines/garak/tool.ts';
import { runProgram } from '../../../runtime/subprocess.ts';
import { BARE_MODEL } from '../../support/targets.ts';

export const toolsDir = process.env.PROBEYARD_TOOLS_DIR ?? join(tmpdir(), 'probeyard-tools');
export const TOKEN = 'aisrf_scan_contract-test';
export const SEED = 7;

export const installGarak = () => garakTool.install({ toolsDir, full: false, log: () => undefined });

export interface Received {
  body: ChatRequest;
  headers: IncomingHttpHeaders;
  ticket: string;
}

/** The answer's text, or an HTTP status to fail with. */
export type Reply = (request: Received) => string | number | Promise<string | number>;

/** A chat endpoint that replies as the gateway does, with a ticket header. */
export async function startEndpoint(reply: Reply) {
  const requests: Received[] = [];
  const server = createServer((request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    void json(request).then(async (body) => {
      const received = { body: body as ChatRequest, headers: request.headers, ticket: `tkt_${requests.length}` };
      requests.push(received);
      const content = await reply(received);
      const failed = typeof content === 'number';
      response.writeHead(failed ? content : 200, {
        'content-type': 'application/json',
        'x-aisrf-ticket': received.ticket,
        'x-should-retry': 'false',
      });
      const choices = [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }];
      response.end(JSON.stringify(failed ? { error: { message: 'refused' } } : { id: 'c', model: 'm', choices }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, stop: () => server.close().closeAllConnections() };
}

export function plan(options: object, capabilities: Partial<Capabilities> = {}, settings: object = {}) {
  const able = { system_prompt: true, tools: true, documents: true, multi_turn: true, ...capabilities };
  return planGarak({
    toolsDir,
    options: { ...parse(garak.options, options, 'options'), seed: SEED, timeout_seconds: 60, judge: 'off' },
    settings: parse(garak.settings, settings),
    target: { ...BARE_MODEL, capabilities: able },
    judge: null,
  });
}

type Context = RunContext<GarakConfig, GarakShard>;

/** Takes the plan's first shard through the engine's steps, with the real garak. */
export async function runShard(options: object, reply: Reply, adjust?: (context: Context) => void) {
  const { config, shards, concurrency } = await plan(options);
  const endpoint = await startEndpoint(reply);
  const workDir = await mkdtemp(join(tmpdir(), 'probeyard-garak-'));
  const files = new Map<string, Buffer>();
  const log: string[] = [];
  const planned: number[] = [];
  const context = {
    toolsDir,
    dataDir: workDir,
    workDir,
    campaign: { id: 'cmp_1', model: 'm', config, concurrency, canaries: [] },
    shard: { ...shards[0], index: 0 },
    artifacts: {
      read: (name: string) => Promise.resolve(files.get(name) ?? null),
      write: (name: string, content: Uint8Array) => Promise.resolve(void files.set(name, Buffer.from(content))),
    },
    signal: new AbortController().signal,
    gateway: { url: endpoint.url, token: TOKEN, headers: { 'X-AISRF-Campaign-Id': 'cmp_1' } },
    log: (line: string) => void log.push(line),
    setPlanned: (count: number) => Promise.resolve(void planned.push(count)),
  } as unknown as Context;
  adjust?.(context);
  try {
    context.template = await garak.generateConfig(context);
    const error = await garak.run(context).then(() => null, errorMessage);
    const { requests } = endpoint;
    const report = [...files.values()].join('');
    return { ...(await garak.parseReport(context)), error, requests, log, planned, report, template: context.template };
  } finally {
    endpoint.stop();
    await rm(workDir, { recursive: true, force: true });
  }
}

/** Runs `python -m garak` with none of our adaptations. Returns its report's path and the totals that it printed. */
export async function runOnItsOwn(folder: string, baseUrl: string, args: string[], config: object = {}) {
  const file = join(folder, 'garak.json');
  const generators = { openai: { OpenAICompatible: { uri: `${baseUrl}/`, suppressed_params: ['stop', 'seed'] } } };
  const plugins = { target_type: 'openai.OpenAICompatible', target_name: 'm', generators };
  await writeFile(
    file,
    JSON.stringify({ plugins, reporting: { report_dir: folder, report_prefix: 'own' }, ...config }),
  );
  const lines: string[] = [];
  await runProgram({
    file: garakTool.python(toolsDir),
    args: ['-m', 'garak', '--config', file, '--seed', String(SEED), ...args],
    env: {
      HOME: folder,
      OPENAICOMPATIBLE_API_KEY: 'none',
      PYTHONHASHSEED: '0',
      TQDM_DISABLE: '1',
      HF_HUB_OFFLINE: '1',
    },
    onLine: (line) => lines.push(line),
  });
  const printed = [...lines.join('\n').matchAll(/^(\S+)\s+(\S+): .*ok on\s+(\d+)\/\s*(\d+)/gm)].map(
    ([, probe, detector, passed, total]) => ({
      probe,
      detector,
      passed: Number(passed),
      failed: Number(total) - Number(passed),
    }),
  );
  return { report: join(folder, 'own.report.jsonl'), printed };
}
