import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { RunContext } from '../engine.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { networkEnv } from '../../runtime/python/environment.ts';
import { describeExit, runProgram } from '../../runtime/subprocess.ts';
import { fillTemplate } from './config.ts';
import type { GarakConfig, GarakShard } from './options.ts';
import { promptsToRepeat } from './repeats.ts';
import { garakTool } from './tool.ts';

export const REPORT = 'garak.report.jsonl';
/** The end of the log of a run that exited well, to explain a report that falls short all the same. */
export const EXIT = 'exit.txt';

type Context = Omit<
  RunContext<GarakConfig, GarakShard>,
  'stored' | 'submit' | 'grade' | 'record' | 'share' | 'addShards'
>;

/** Runs one class against the gateway, and saves its report however the run ends. */
export async function runGarak(context: Context): Promise<void> {
  const { workDir, shard, signal } = context;
  const configFile = join(workDir, 'config.yaml');
  await writeFile(configFile, fillTemplate(context));

  let counted = Promise.resolve();
  const onLine = (line: string) => {
    if (line.includes('html summary being written')) return; // The launcher skips it.
    const planned = /^probeyard: planned (\d+)$/.exec(line)?.[1];
    if (!planned) return context.log(stripVTControlCharacters(line));
    counted = counted.then(() => context.setPlanned(Number(planned)));
    counted.catch(() => undefined); // It is awaited below.
  };
  let lastWords = '';
  try {
    const launcher = packageFile('engines', 'garak', 'launch.py');
    const exit = await runProgram({
      file: garakTool.python(context.toolsDir),
      args: ['-P', launcher, '--config', configFile, '--spec', `probes.${shard.spec.probe}`, '--narrow_output'],
      cwd: workDir,
      env: environment(context, networkEnv(process.env)),
      signal,
      onLine,
    });
    await counted;
    const ending = stripVTControlCharacters(describeExit(`garak (${shard.label})`, exit));
    if (exit.code !== 0) throw new Error(ending);
    lastWords = ending.replaceAll(context.gateway.token, '[scan token]');
  } finally {
    const report = join(workDir, REPORT);
    // An earlier attempt's report must not stand in for this one's.
    await context.artifacts.write(REPORT, existsSync(report) ? await readFile(report) : '');
    await context.artifacts.write(EXIT, lastWords);
  }
}

/** No key of the server's gets through: with one in sight, some detectors send answers to a third party. */
function environment({ workDir, dataDir, gateway, shard: { spec } }: Context, network: Record<string, string>) {
  const direct = [network.no_proxy ?? network.NO_PROXY, new URL(gateway.url).hostname].filter(Boolean).join(',');
  const downloads = {
    ...network,
    no_proxy: direct,
    NO_PROXY: direct,
    HF_HOME: join(dataDir, 'cache', 'huggingface'),
    TIKTOKEN_CACHE_DIR: join(dataDir, 'cache', 'tiktoken'),
  };
  const offline = { HF_HUB_OFFLINE: '1', ...(network.SSL_CERT_FILE && { SSL_CERT_FILE: network.SSL_CERT_FILE }) };
  return {
    ...(spec.download ? downloads : offline),
    HOME: workDir,
    OPENAICOMPATIBLE_API_KEY: gateway.token,
    ...(spec.repeats && { PROBEYARD_REPEAT: promptsToRepeat(spec.repeats) }),
    PYTHONHASHSEED: '0',
    PYTHONUNBUFFERED: '1',
    PYTHONUTF8: '1',
    TQDM_DISABLE: '1',
    HF_HUB_DISABLE_TELEMETRY: '1',
    ...(!spec.download && { OPENBLAS_NUM_THREADS: '1' }), // numpy's idle threads spin at import.
  };
}
