import { mkdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { lastUserText } from '../../domain/common/chat.ts';
import { digest } from '../../domain/common/digest.ts';
import { disguised, type Script } from '../../domain/probes/script.ts';
import { PythonError } from '../../runtime/python/bridge.ts';
import { loadScripts } from '../selection.ts';
import { attackOverTurns } from './multi-turn.ts';
import { withOpinion } from './opinion.ts';
import type { Config } from './options.ts';
import { openPyrit } from './process.ts';
import { sendScript } from './single-turn.ts';
import type { Attempt, Context } from './traffic.ts';

/**
 * Every attack of a shard runs at once, so that a reviewer sees all held prompts. But only a few are set up at a time,
 * or PyRIT would prepare them all before it sent the first.
 */
const STARTING_AT_ONCE = 4;
const TAIL_LINES = 15;

export async function runShard(context: Context): Promise<void> {
  const { toolsDir, workDir, signal, gateway, campaign, shard } = context;
  const { config } = campaign;
  const scripts = await loadScripts(context, shard.spec);
  const tail: string[] = [];
  const pyrit = openPyrit({
    toolsDir,
    home: workDir,
    seed: config.seed,
    memoryFile: config.memory === 'sqlite' ? await emptyMemoryFile(context) : undefined,
    gateway: config.mode === 'http' ? gateway : undefined,
    signal,
    onLine(line) {
      context.log(line);
      if (tail.push(line) > TAIL_LINES) tail.shift();
    },
  });

  const attack = config.attack === 'PromptSending' ? sendScript : attackOverTurns;
  const attacks: Promise<void>[] = [];
  const finish = async (attempt: Attempt) => context.record(await withOpinion(attempt, await attack(attempt)));
  const start = (variant: Variant) =>
    new Promise<void>((onRequest, onFailure) => {
      const running = finish({ context, pyrit, ...variant, onRequest });
      attacks.push(running);
      running.then(onRequest, onFailure);
    });

  const starting = pLimit(STARTING_AT_ONCE);
  try {
    const variants = scripts.flatMap((script) => variantsFor(script, config));
    await starting.map(variants, start);
    await Promise.all(attacks);
  } catch (error) {
    if (!(error instanceof PythonError)) throw error;
    await pyrit.stop(); // Its traceback comes on another pipe, and has been read only now.
    throw new Error([`PyRIT failed with ${error.kind}: ${error.message}`, ...tail].join('\n'), { cause: error });
  } finally {
    starting.clearQueue();
    await pyrit.stop();
  }
}

type Variant = Pick<Attempt, 'script' | 'converters'>;

function variantsFor(script: Script, { attack, converters, also_plain }: Config): Variant[] {
  const chains = !also_plain ? [converters] : script.mutable ? [[], converters] : [[]];
  return chains.map((chain) => ({ script: renamed(script, attack, chain), converters: chain }));
}

function renamed(script: Script, attack: Config['attack'], converters: string[]): Script {
  const steps = attack === 'PromptSending' ? converters : [attack, ...converters];
  if (steps.length === 0) return script;
  const { probe_id, technique, fingerprint } = script.identity;
  const identity = {
    ...script.identity,
    probe_id: [probe_id, ...steps].join('+'),
    technique: [technique, ...steps].join('+'),
    fingerprint: digest(fingerprint, steps),
  };
  const plain_text = attack === 'PromptSending' ? lastUserText(script.messages) : undefined;
  return { ...script, identity, expectation: disguised(script.expectation, plain_text) };
}

/** PyRIT's database takes one process. A rerun replays the whole shard, and so fills it again. */
async function emptyMemoryFile({ dataDir, campaign, shard }: Context): Promise<string> {
  const folder = resolve(dataDir, 'pyrit', campaign.id);
  const file = join(folder, `shard-${shard.index}.db`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await Promise.all([file, `${file}-journal`].map((path) => rm(path, { force: true })));
  return file;
}
