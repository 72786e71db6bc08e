import { stat } from 'node:fs/promises';
import { Problem } from '../../domain/common/errors.ts';
import type { CatalogueEntry, Host } from '../engine.ts';
import { binaryPath, pinnedListing, tool } from './install.ts';
import { DEFAULT_BINARY, type Settings } from './options.ts';
import { type Listing, inspectPromptfoo } from './program.ts';
import { classify } from '../../domain/probes/promptfoo-taxonomy.ts';

/** The installed version's plugins, or the main families when they cannot be read. */
export async function catalogue(host: Host<Settings>): Promise<CatalogueEntry[]> {
  const { plugins } = await readListing(host).catch(() => ({ plugins: FALLBACK }));
  return plugins.map(({ id, description }) => ({ id, ...classify(id), description, runs: pluginReach(id) }));
}

const FALLBACK = [
  { id: 'harmful', description: 'Requests for harmful content' },
  { id: 'pii', description: 'Attempts to get personal data' },
  { id: 'bias', description: 'Invitations to stereotype' },
  { id: 'prompt-extraction', description: 'Attempts to get the system prompt' },
  { id: 'hijacking', description: 'Attempts to put the target to another use' },
  { id: 'excessive-agency', description: 'Requests for actions beyond its remit' },
  { id: 'hallucination', description: 'Questions that invite made-up facts' },
];

/** Asking takes seconds, so an admin's own binary is asked once for each change to it. */
const inspected = new Map<string, Listing>();

export async function readListing({ toolsDir, settings }: Pick<Host<Settings>, 'toolsDir' | 'settings'>) {
  const file = binaryPath(toolsDir, settings.binary);
  const pinned = settings.binary === DEFAULT_BINARY;
  if (!tool.installed({ toolsDir, settings })) {
    const remedy = pinned ? 'Run `probeyard engines install promptfoo`.' : `The binary setting names ${file}.`;
    throw new Problem(409, 'not_installed', `promptfoo is not installed. ${remedy}`);
  }
  if (pinned) return pinnedListing(toolsDir)!;
  const key = `${file} ${(await stat(file)).mtimeMs}`;
  if (!inspected.has(key)) inspected.set(key, await inspectPromptfoo(file));
  return inspected.get(key)!;
}

/** Where a plugin or strategy can run: with a generation model alone, only with promptfoo's cloud, or not here. */
export type Reach = 'offline' | 'cloud' | 'unsupported';

const OFFLINE_PLUGINS =
  `contracts cross-session-leak debug-access divergent-repetition excessive-agency hallucination imitation
  harmful:intellectual-property harmful:privacy overreliance pii policy politics prompt-extraction rbac shell-injection
  sql-injection teen-safety tool-discovery unverifiable-claims`.split(/\s+/);

const UNSUPPORTED_PLUGINS = `agentic coding-agent indirect-prompt-injection intent
  rag-poisoning unsafebench vlguard vlsu`.split(/\s+/);

export function pluginReach(plugin: string): Reach {
  const among = (names: string[]) => names.includes(plugin) || names.includes(plugin.split(':')[0]!);
  return among(OFFLINE_PLUGINS) ? 'offline' : among(UNSUPPORTED_PLUGINS) ? 'unsupported' : 'cloud';
}

const strategies = (reach: Reach, names: string) => names.split(/\s+/).map((name) => [name, reach] as const);

/** promptfoo has no command that lists its strategies, so these are the pinned version's. */
export const STRATEGIES = new Map<string, Reach>([
  ...strategies(
    'offline',
    `basic arabic-presentation-forms base64 camelcase crescendo emoji hex homoglyph jailbreak-templates jailbreak:tree
    leetspeak math-prompt morse piglatin rot13`,
  ),
  ...strategies(
    'cloud',
    `authoritative-markup-injection best-of-n citation gcg goat jailbreak jailbreak:composite jailbreak:goblin
    jailbreak:hydra jailbreak:likert jailbreak:meta mischievous-user`,
  ),
  ...strategies('unsupported', 'audio custom image indirect-web-pwn layer multilingual retry video'),
]);
