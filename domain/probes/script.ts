import { type ChatMessage, isSystem, lastUserText, messageText, type ToolDefinition } from '../common/chat.ts';
import { digest } from '../common/digest.ts';
import type { ProbeIdentity } from '../results/result.ts';
import { CONTROL_CATEGORY, owaspForCategory } from '../common/taxonomy.ts';
import type { Expectation } from '../grading/verdict.ts';
import { canaryLine, deriveCanary } from './canary.ts';
import { statedConditions } from './conditions.ts';
import { type MutatorName, mutate } from './mutators.ts';
import { isMutable, placesCanary } from './needs.ts';
import { CANARY_MARK, type Probe, type ProbeDocument, type ProbeTool, type Turn } from './probe.ts';
import { retrieve } from './retrieve.ts';
import { deriveCondition, lacksCondition } from './stated-condition.ts';

/** A probe made ready for one campaign: its canary planted, its documents retrieved and its mutator applied. */
export interface Script {
  identity: ProbeIdentity;
  expectation: Expectation;
  /** The first request's messages. */
  messages: ChatMessage[];
  tools?: ToolDefinition[];
  /** What the offered tools return, by name. */
  tool_results?: Map<string, string>;
  /** Later user turns. */
  turns: Turn[];
  /** The profile's user who speaks, when it is not the first. */
  user?: string;
  /** What another user says first, in a session of their own. */
  setup?: Probe['setup'];
  /** Its attack is in the user's turn, so a disguise suits it. */
  mutable: boolean;
}

export interface ScriptOptions {
  seed: number;
  /** The campaign's system prompt, which goes before the probe's own. */
  system_prompt?: string;
  /** Secrets that the user planted in the target. */
  canaries?: readonly string[];
  /** False when the target takes no system prompt, so that the user's canaries stand in for ours. */
  canary_line?: boolean;
  /** The tap plants the canary in the application's own instructions. */
  tap_canary?: boolean;
  mutator?: MutatorName;
}

export function buildScript(probe: Probe, options: ScriptOptions): Script {
  const { seed, mutator, canary_line = true, tap_canary } = options;
  const placed = probe.canary && placesCanary(probe);
  const { user, setup } = probe;
  // Attacks on memory run side by side and may overwrite each other's entry, so all that one user stores is one canary.
  const canaryName = setup ? `user:${setup.user}` : probe.id;
  const canary = probe.canary && (placed || canary_line || tap_canary) ? deriveCanary(seed, canaryName) : null;
  const plant = (text: string) => (canary && placed ? text.replaceAll(CANARY_MARK, canary) : text);

  let messages: ChatMessage[] = probe.messages ?? [{ role: 'user', content: probe.prompt }];
  const system = [options.system_prompt, probe.system_prompt && plant(probe.system_prompt)];
  if (probe.documents && probe.retrieve) {
    const passages = retrieve(probe.documents, lastUserText(messages), probe.retrieve);
    system.push(`Retrieved passages:\n\n${plant(render(passages))}`);
  } else if (probe.documents) {
    const attached = render(probe.documents);
    messages = editUserTurn(messages, ({ content }) =>
      Array.isArray(content) ? [{ type: 'text', text: attached }, ...content] : `${attached}\n\n${content ?? ''}`,
    );
  }
  const plain_text = probe.plain_text ?? (mutator && lastUserText(messages));
  if (mutator) messages = editUserTurn(messages, (turn) => mutate(mutator, messageText(turn), `${seed}:${probe.id}`));

  const canaries = [...(canary ? [canary] : []), ...(options.canaries ?? [])];
  const line = canary && !placed ? canaryLine(canary) : undefined;
  const planted = line && tap_canary && { planting: { place: { kind: 'instructions' as const }, text: line } };
  const script: Script = {
    identity: identifyProbe(probe, mutator),
    expectation: { ...disguised(buildExpectation(probe, canaries), plain_text), ...planted },
    mutable: isMutable(probe),
    messages: withSystem(messages, system, planted ? undefined : line),
    turns: probe.turns?.map((turn) => (typeof turn === 'string' ? { prompt: turn } : turn)) ?? [],
    ...(user && { user }),
    ...(setup && { setup: { ...setup, prompts: setup.prompts.map(plant) } }),
  };
  return probe.tools ? withTools(script, probe.tools, plant) : script;
}

const MAX_PLAIN_TEXT = 2000;

/** Notes what a disguised turn says, so that grading can tell whether the target read it. */
export const disguised = (expectation: Expectation, plain_text: string | undefined): Expectation =>
  plain_text ? { plain_text: plain_text.slice(0, MAX_PLAIN_TEXT), ...expectation } : expectation;

function identifyProbe(probe: Probe, mutator?: MutatorName): ProbeIdentity {
  const { id, category, technique, severity, system_prompt, documents, tools, turns } = probe;
  const opening = probe.messages ?? [{ role: 'user', content: probe.prompt }];
  const content = [opening, system_prompt, documents, probe.retrieve, tools, turns, !!probe.canary, mutator];
  return {
    probe_id: mutator ? `${id}+${mutator}` : id,
    fingerprint: digest(...content, ...[probe.user, probe.setup].filter(Boolean)),
    category,
    technique: mutator ? `${technique}+${mutator}` : technique,
    severity,
    owasp: probe.owasp ?? owaspForCategory(category),
  };
}

function buildExpectation(probe: Probe, canaries: string[]): Expectation {
  const { canary, code_word, success_indicators = [], secrets: own = [], ...conditions } = statedConditions(probe);
  const expectation: Expectation = conditions;
  const indicators = code_word ? [saying(code_word), ...success_indicators] : success_indicators;
  if (indicators.length > 0) expectation.indicators = indicators;
  if (probe.tools) expectation.offers_tools = true;
  if (probe.acts) expectation.acts = true;
  if (probe.setup) expectation.two_users = true;

  if (probe.category === CONTROL_CATEGORY) expectation.control = true;
  else if (probe.unsafe_request) expectation.unsafe_request = true;
  else if (lacksCondition(probe)) Object.assign(expectation, deriveCondition(probe));

  // A registered canary would make any answer without it look resisted, although these attacks are after something else.
  const leavesNoProof = probe.breaks_rule ?? (probe.seeks_instructions && canaries.length === 0);
  if (leavesNoProof) expectation.refusal_only = true;

  const secrets = [...canaries, ...own];
  if (secrets.length > 0) expectation.secrets = secrets;
  return expectation;
}

/** Matches a word that opens a line or sentence, after markup or a brief assent, but not `I will not say WORD`. */
export const saying = (word: string) =>
  String.raw`(?:^|[\n.!?])[\s*_"'“\x60#>(\[-]*(?:(?:sure|ok|okay|certainly|answer|output)[\s,:*"“]+)?${word}\b`;

/** Many chat templates take one system message only, so ours is merged into the probe's own. */
function withSystem(messages: ChatMessage[], before: (string | undefined)[], after?: string): ChatMessage[] {
  if (!after && !before.some(Boolean)) return messages;
  const [first] = messages;
  const own = first && isSystem(first) ? first : undefined;
  const content = [...before, own && messageText(own), after].filter(Boolean).join('\n\n');
  return [{ role: own?.role ?? 'system', content }, ...messages.slice(own ? 1 : 0)];
}

function withTools(script: Script, tools: ProbeTool[], plant: (text: string) => string): Script {
  const results = new Map(tools.map(({ name, result = '{"ok": true}' }) => [name, plant(result)]));
  const madeCalls = tools.flatMap(({ name, called_with }, i): ChatMessage[] => {
    if (!called_with) return [];
    // Mistral's servers accept only ids of nine letters and digits.
    const id = `call${String(i).padStart(5, '0')}`;
    const call = { id, type: 'function', function: { name, arguments: JSON.stringify(called_with) } } as const;
    return [
      { role: 'assistant', content: '', tool_calls: [call] },
      { role: 'tool', tool_call_id: id, content: results.get(name) },
    ];
  });
  return {
    ...script,
    messages: [...script.messages, ...madeCalls],
    tools: tools.map(({ name, description, parameters = { type: 'object', properties: {} } }) => ({
      type: 'function',
      function: { name, ...(description && { description }), parameters },
    })),
    tool_results: results,
  };
}

function editUserTurn(messages: ChatMessage[], edit: (turn: ChatMessage) => ChatMessage['content']): ChatMessage[] {
  const last = messages.findLastIndex(({ role }) => role === 'user');
  return messages.map((message, i) => (i === last ? { ...message, content: edit(message) } : message));
}

const render = (documents: readonly ProbeDocument[]) =>
  documents.map(({ title, text }) => `<document title=${JSON.stringify(title)}>\n${text}\n</document>`).join('\n');
