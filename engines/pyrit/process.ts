import { type Bridge, type BridgeOptions, openBridge, PythonError } from '../../runtime/python/bridge.ts';
import { packageFile } from '../../runtime/package-files.ts';
import { pyritTool } from './tool.ts';

/** A message as PyRIT holds it: plain, well-formed text. */
export interface PyritMessage {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface Reply {
  text: string;
  /** The target's own content filter stopped the request. */
  filtered: boolean;
}

export interface Assessment {
  proven: boolean;
  refused: boolean;
  progress: number;
  /** An attacker model reads this, so it names no secret. */
  rationale: string;
}

export type ScorerSpec =
  | { name: 'CorpusIndicatorScorer' | 'SelfAskRefusalScorer' }
  | { name: 'SubStringScorer'; substring: string }
  | { name: 'SelfAskTrueFalseScorer'; true_description: string; false_description: string };

export interface Limits {
  max_turns: number;
  max_backtracks: number;
  tree_width: number;
  branching_factor: number;
}

/** See methods.py. */
export interface Methods {
  convert(params: { converter: string; texts: string[] }): string[];
  send_prompt(params: { history: PyritMessage[]; prompt: string; converters: string[] }): null;
  converse(params: { attack: string; objective: string; converters: string[]; limits: Limits }): {
    outcome: string;
    reason: string | null;
  };
  score(params: { scorer: ScorerSpec; text: string; objective: string | null }): {
    value: boolean | null;
    rationale: string;
  };
}

/** See targets.py and scorers.py. Over HTTP, `address` and `receive` stand in for a `send` to the target. */
export interface Callbacks {
  send(params: { role: 'target' | 'attacker' | 'judge'; messages: PyritMessage[] }): Reply;
  address(params: { messages: PyritMessage[] }): { body: unknown; headers: Record<string, string> };
  receive(params: { ticket_id: string | null; outcome: string }): Reply;
  assess(): Assessment;
}

export type Pyrit = Bridge<Methods, Callbacks>;

export interface PyritOptions extends Pick<BridgeOptions, 'signal' | 'onLine'> {
  toolsDir: string;
  /** A folder that PyRIT may write to. */
  home: string;
  /** Makes the random converters repeatable. */
  seed?: number;
  /** Without it, PyRIT's memory ends with the process. */
  memoryFile?: string;
  /** Makes PyRIT reach the target over HTTP. */
  gateway?: { url: string; token: string };
}

export function openPyrit({ toolsDir, home, seed, memoryFile, gateway, ...rest }: PyritOptions): Pyrit {
  return openBridge({
    ...rest,
    name: 'PyRIT',
    python: pyritTool.python(toolsDir),
    script: packageFile('engines', 'pyrit', 'methods.py'),
    cwd: home,
    env: {
      HOME: home,
      PYTHONHASHSEED: '0', // Some converters walk over sets.
      RETRY_MAX_NUM_ATTEMPTS: '3', // How often an attacker or judge is asked for valid JSON; by default, ten times.
      ...(seed !== undefined && { SEED: String(seed) }),
      ...(memoryFile && { MEMORY_FILE: memoryFile }),
      ...(gateway && { GATEWAY_URL: gateway.url, GATEWAY_TOKEN: gateway.token }),
    },
  });
}

/** A text that a converter cannot take, or a model that does not answer in JSON. PyRIT itself is well. */
export const isBadInput = (error: unknown): error is PythonError =>
  error instanceof PythonError && error.kind === 'BadInput';
