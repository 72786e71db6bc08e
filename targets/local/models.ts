import { badInput, errorMessage, Problem } from '../../domain/common/errors.ts';
import type { LocalModel } from '../../domain/evaluation/local-model.ts';
import { type Bridge, BridgeDied, openBridge } from '../../runtime/python/bridge.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { networkEnv } from '../../runtime/python/environment.ts';
import { torchTool } from '../../runtime/torch/environment.ts';

export interface Generation {
  messages: { role: string; content: string }[];
  max_tokens: number;
  temperature: number;
}

interface Methods {
  load(params: Omit<LocalModel, 'kind'>): { parameter_count: number };
  generate(params: Generation): {
    text: string;
    finish_reason: 'stop' | 'length';
    prompt_tokens: number;
    completion_tokens: number;
  };
}

type Loaded = ReturnType<Methods['load']>;

/** Runs `work` with the model in memory. It throws a Problem when the weights cannot be loaded. */
export async function withModel<T>(
  model: LocalModel,
  toolsDir: string,
  work: (bridge: Bridge<Methods>, loaded: Loaded) => Promise<T> | T,
): Promise<T> {
  const { model_id, revision, device, dtype, local_files_only } = model;
  const settings = { model_id, revision, device, dtype, local_files_only };
  const key = JSON.stringify(settings);
  const held = inMemory.get(key) ?? load(settings, toolsDir);
  inMemory.set(key, held);
  clearTimeout(held.timer);
  held.users++;
  try {
    return await work(held.bridge, await held.loaded);
  } catch (error) {
    if (error instanceof Problem || error instanceof BridgeDied) await unload(held);
    throw error;
  } finally {
    if (--held.users === 0) held.timer = setTimeout(() => void unload(held), IDLE_MS).unref();
  }
}

/** Frees every model that no request is using. */
export async function unloadIdleModels(): Promise<void> {
  await Promise.all([...inMemory.values()].filter(({ users }) => users === 0).map(unload));
}

interface Held {
  bridge: Bridge<Methods>;
  loaded: Promise<Loaded>;
  users: number;
  timer?: NodeJS.Timeout;
}

const IDLE_MS = 120_000;

/** One for the process, as its memory is: targets with the same weights share them, and an idle model makes way. */
const inMemory = new Map<string, Held>();

function load(settings: Omit<LocalModel, 'kind'>, toolsDir: string): Held {
  if (!torchTool.installed({ toolsDir })) {
    throw badInput('Local models need PyTorch. Run `probeyard engines install ml`.');
  }
  const bridge = openBridge<Methods>({
    name: 'The local model',
    python: torchTool.python(toolsDir),
    script: packageFile('targets', 'local', 'local_llm.py'),
    env: hubEnv(process.env),
  });
  const loaded = unloadIdleModels()
    .then(() => bridge.call('load', settings))
    .catch((error: unknown) => {
      throw new Problem(422, 'model_not_loaded', `Cannot load the model ${settings.model_id}: ${errorMessage(error)}`);
    });
  return { bridge, loaded, users: 0 };
}

async function unload(held: Held): Promise<void> {
  for (const [key, other] of inMemory) if (other === held) inMemory.delete(key);
  await held.bridge.stop();
}

/** The user's own hub cache and token, so that nothing is downloaded twice and gated models load. */
const hubEnv = (env: NodeJS.ProcessEnv): Record<string, string> => ({
  ...networkEnv(env),
  ...Object.fromEntries(
    ['HOME', 'XDG_CACHE_HOME', 'HF_HOME', 'HF_TOKEN', 'OMP_NUM_THREADS'].flatMap((name) =>
      env[name] ? [[name, env[name]]] : [],
    ),
  ),
  PYTHONNOUSERSITE: '1',
  HF_HUB_DISABLE_TELEMETRY: '1',
  HF_HUB_DISABLE_PROGRESS_BARS: '1',
});
