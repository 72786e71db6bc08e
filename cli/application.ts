import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { badInput, Problem } from '../domain/common/errors.ts';
import { describeExit, type Exit, inheritedEnv, signalGroup, startProgram } from '../runtime/subprocess.ts';
import { say } from './output/terminal.ts';

const START_SECONDS = 120;
const STOP_MS = 10_000;
const POLL_MS = 100;

export interface Launch {
  command: string[];
  /** Where the application will listen. */
  url: string;
  /** The server whose tap it is to use, and the tap's key if that is known here. */
  tap?: { server: string; key?: string; mcp?: boolean };
}

/** Starts the user's application, and waits until it listens. Disposing of it ends it, with all that it started. */
export async function launchApplication({ command: [file = '', ...args], url, tap }: Launch): Promise<AsyncDisposable> {
  const address = new URL(url);
  if (await isListening(address)) {
    throw badInput(
      `Something already listens at ${address.host}, and would be tested in place of ${file}. Stop it first.`,
    );
  }
  say(`Starting ${file}, and waiting for ${address.host}...`);
  const env = { ...inheritedEnv(/^(?!PROBEYARD_)/), ...(tap && (tap.mcp ? mcpVariables(tap) : tapVariables(tap))) };
  const program = startProgram({ file, args, env, stopSignal: 'INT' });
  const state: { exit?: Exit; expected: boolean } = { expected: true };
  void program.exited.then((exit) => {
    state.exit = exit;
    if (!state.expected) say(describeExit('The application', exit));
  });
  async function stop(): Promise<void> {
    state.expected = true;
    const overdue = setTimeout(() => signalGroup(program.pid, 'KILL'), STOP_MS);
    await program.stop();
    clearTimeout(overdue);
    signalGroup(program.pid, 'KILL'); // Its children may have ignored the interrupt.
  }

  for (const deadline = Date.now() + START_SECONDS * 1000; !(await isListening(address)); await sleep(POLL_MS)) {
    if (!state.exit && Date.now() < deadline) continue;
    const ended = state.exit && describeExit(`Before it listened at ${address.host}, ${file}`, state.exit);
    await stop();
    const silent = [
      `${file} did not listen at ${address.host} within ${START_SECONDS} s.`,
      ...(state.exit?.tail ?? []),
    ];
    throw new Problem(502, 'application_failed', ended ?? silent.join('\n'));
  }
  state.expected = false;
  return { [Symbol.asyncDispose]: stop };
}

/** What the official clients and the frameworks built on them read. */
const tapVariables = ({ server, key }: NonNullable<Launch['tap']>) => ({
  OPENAI_BASE_URL: `${server}/tap/v1`,
  OPENAI_API_BASE: `${server}/tap/v1`,
  ANTHROPIC_BASE_URL: `${server}/tap`,
  ...(key && { OPENAI_API_KEY: key, ANTHROPIC_API_KEY: key }),
  // The OpenAI Agents SDK would otherwise send every attack, and the tap's key, to OpenAI as a trace.
  OPENAI_AGENTS_DISABLE_TRACING: '1',
});

/** What `probeyard tap-mcp` reads. The application keeps its own model. */
const mcpVariables = ({ server, key }: NonNullable<Launch['tap']>) => ({
  PROBEYARD_URL: server,
  ...(key && { PROBEYARD_TAP_KEY: key }),
});

async function isListening({ hostname, port, protocol }: URL): Promise<boolean> {
  const socket = connect(Number(port) || (protocol.endsWith('s:') ? 443 : 80), hostname.replace(/^\[|\]$/g, ''));
  const connected = once(socket, 'connect', { signal: AbortSignal.timeout(2000) });
  return connected
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
