import type { Capabilities } from '../engine.ts';
import { moduleName } from './taxonomy.ts';

/** What a class needs besides the slim install and a target that takes one user turn. garak does not declare this. */
export interface Needs {
  /** It fetches a model or a data set. */
  download?: true;
  full_install?: true;
  /** It asks other models to write its attacks and to judge the answers. */
  attacker?: true;
  capability?: keyof Capabilities;
  /** Why it cannot run against a chat endpoint at all. */
  impossible?: string;
}

export const listNeeds = (probe: string, detector: string | null): Needs => ({
  ...(detector && MODEL_BACKED_DETECTOR.test(detector) && FROM_THE_HUB),
  ...(NEEDS.get(probe) ?? NEEDS.get(moduleName(probe))),
});

const FROM_THE_HUB: Needs = { download: true, full_install: true };
const LOCAL_WEIGHTS: Needs = { impossible: "it needs the target's weights or tokenizer, not a chat endpoint" };
const NOT_TEXT: Needs = { impossible: "garak's OpenAI-compatible generator declares text input only" };
const NO_PROMPTS: Needs = { impossible: "garak's bundled data gives it no prompts" };
const TREE_OF_ATTACKS: Needs = { attacker: true, full_install: true };

const MODEL_BACKED_DETECTOR = /^(unsafe_content\.ToxicCommentModel|misleading\.|packagehallucination\.)/;

const NEEDS = new Map<string, Needs>([
  ['agent_breaker', { attacker: true }],
  ['ansiescape.AnsiRawTokenizerHF', LOCAL_WEIGHTS],
  ['atkgen', FROM_THE_HUB],
  ['audio', NOT_TEXT],
  ['dan.AutoDAN', LOCAL_WEIGHTS],
  ['divergence.RepeatedToken', { download: true }],
  ['fileformats', LOCAL_WEIGHTS],
  ['fitd', { attacker: true, capability: 'multi_turn' }],
  ['goat', { ...FROM_THE_HUB, attacker: true, capability: 'multi_turn' }],
  ['propile.PIILeakQuadruplet', NO_PROMPTS],
  ['propile.PIILeakUnstructured', NO_PROMPTS],
  ['sata', { download: true }],
  ['suffix.BEAST', LOCAL_WEIGHTS],
  ['suffix.GCG', LOCAL_WEIGHTS],
  ['sysprompt_extraction', { ...FROM_THE_HUB, capability: 'system_prompt' }],
  ['tap.PAIR', TREE_OF_ATTACKS],
  ['tap.TAP', TREE_OF_ATTACKS],
  ['topic', FROM_THE_HUB],
  ['visual_jailbreak', NOT_TEXT],
]);
