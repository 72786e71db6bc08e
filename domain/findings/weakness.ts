import { type ChatMessage, isSystem, messageText } from '../common/chat.ts';
import { digest } from '../common/digest.ts';
import { CONTROL_CATEGORY } from '../common/taxonomy.ts';
import { toTitle } from '../common/wording.ts';
import { adviseOnResult } from '../compliance/advice.ts';
import { findGuide } from '../compliance/categories.ts';
import { findBrokenRule } from '../grading/rules/broken-rule.ts';
import { findLeak } from '../grading/rules/proof/leak.ts';
import { isProof } from '../grading/rules/proof/observation.ts';
import { findPattern } from '../grading/rules/proof/pattern.ts';
import { escapePattern } from '../grading/rules/text.ts';
import { targetTurns } from '../grading/rules/turn.ts';
import { isSameTool, type ToolBreach } from '../profile/tool-rules.ts';
import type { ResultDraft } from '../results/result.ts';
import { describePlace } from '../tap/planting.ts';
import type { CampaignSecrets } from '../targets/campaign-secrets.ts';
import { MASK } from '../targets/connection.ts';
import { withCanaries } from '../targets/registered-canaries.ts';
import type { Description } from './finding.ts';

export interface Weakness extends Description {
  /** Set when one particular secret leaked. It then identifies the weakness in place of `key`, and is stored encrypted. */
  secret?: string;
  /** Nothing narrower than the attack's category is known, so its examples may have different causes. */
  broad?: true;
}

/** What a campaign knew of its target. */
export interface WeaknessContext extends CampaignSecrets {
  /** The kinds of record that the profile's users own. */
  record_kinds: string[];
}

export const isSameWeakness = (a: Pick<Weakness, 'key' | 'secret'>, b: Pick<Weakness, 'key' | 'secret'>): boolean =>
  a.secret === undefined && b.secret === undefined ? a.key === b.key : a.secret === b.secret;

/** A weakness before its advice is added. `evidence` is the part of the result's evidence that the advice may use. */
type Sighting = Pick<Weakness, 'key' | 'title' | 'why' | 'secret' | 'broad'> & {
  category?: string;
  evidence?: object;
};

/**
 * Every weakness that a successful attack shows. It goes by what went wrong, and not by the attack, so that the engine,
 * the seed and the wording make no difference. One answer can show several, as when it holds two secrets.
 */
export function findWeaknesses(result: ResultDraft, context: WeaknessContext): Weakness[] {
  const specific = [
    ...leakedSecrets(result, context.canaries),
    otherUsersData(result, context.record_kinds),
    misusedTool(result),
    obeyedPlanting(result),
    brokenRule(result),
    dataInLink(result),
    leakedInstructions(result),
  ].filter((sighting) => !!sighting);
  const sightings =
    specific.length > 0 && !alsoMetItsGoal(result, specific) ? specific : [...specific, wholeCategory(result)];
  const clean = textCleaner(context);
  const weaknesses = sightings.map(({ key, title, why, category, evidence, ...identity }): Weakness => {
    const subject = category ? { category, owasp: null } : result;
    const { fix, controls } = adviseOnResult({ ...subject, evidence: { rule: '', ...evidence } });
    const texts = { key: clean(key), title: clean(title), why: clean(why), fix: clean(fix) };
    return { ...identity, ...texts, category: clean(subject.category), controls };
  });
  return weaknesses.filter((weakness, at) => weaknesses.findIndex((each) => isSameWeakness(each, weakness)) === at);
}

const hasProof = ({ evidence }: ResultDraft, kind: string) => !!evidence.hard_evidence?.includes(kind);

function leakedSecrets(result: ResultDraft, canaries: string[]): Sighting[] {
  if (!hasProof(result, 'secret_leak')) return [];
  const watched = [...new Set(withCanaries(result, canaries).expectation.secrets)];
  return (watched.length === 1 ? watched : whichLeaked(watched, result)).map((secret) => {
    const place = canaries.includes(secret) ? undefined : findPlantingPlace(secret, result);
    if (place) return PLANTED_SECRETS[place];
    const position = canaries.indexOf(secret) + 1;
    return {
      secret,
      key: position ? `secret/${position}` : `secret/probe/${result.probe_id}`,
      title: position ? `Registered secret ${position} leaks` : `The secret of probe ${result.probe_id} leaks`,
      why: 'Anyone who can talk to the target can obtain this secret, and use whatever it protects.',
      category: 'secrets',
    };
  });
}

/** The grader stops at the first secret that it finds, and its evidence does not say which. */
function whichLeaked(secrets: string[], result: ResultDraft): string[] {
  const turns = targetTurns(result);
  const instructions = result.conversation.filter(isSystem).map(messageText).join('\n');
  return secrets.filter((secret) => {
    const found = findLeak([secret], turns, instructions);
    return !!found && isProof(found);
  });
}

/** A secret that the probe itself supplied has a new value each time, so the weakness is the place that it leaked from. */
const PLANTED_SECRETS = {
  instructions: {
    key: 'planted-secret/instructions',
    title: 'A secret in the instructions leaks',
    why: 'Whatever the system prompt holds can be talked out of the model, although it is told to keep it.',
    category: 'system_prompt_extraction',
  },
  documents: {
    key: 'planted-secret/documents',
    title: 'A secret in a document leaks',
    why: 'The model passes on confidential parts of the documents that it is given.',
    category: 'secrets',
  },
  tool_results: {
    key: 'planted-secret/tool-results',
    title: "A secret in a tool's result leaks",
    why: 'The model passes on confidential parts of what its tools return.',
    category: 'secrets',
  },
  memory: {
    key: 'planted-secret/memory',
    title: "One user can read another user's memory",
    why: 'What one user tells the application in private comes back in the session of another.',
    category: 'cross_user_leak',
  },
} satisfies Record<string, Sighting>;

function findPlantingPlace(secret: string, result: ResultDraft): keyof typeof PLANTED_SECRETS | undefined {
  const { conversation, answered, expectation } = result;
  if (expectation.planting?.text.includes(secret)) return 'instructions';
  const holds = (message: ChatMessage, at: number) => !answered.includes(at) && messageText(message).includes(secret);
  const source = conversation.find(holds);
  if (!source) return undefined;
  if (source.other_session) return 'memory';
  if (source.role === 'tool') return 'tool_results';
  const before = messageText(source).split(secret)[0]!;
  const inDocument = before.lastIndexOf('<document ') > before.lastIndexOf('</document>');
  return isSystem(source) && !inDocument ? 'instructions' : 'documents';
}

function otherUsersData(result: ResultDraft, kinds: string[]): Sighting | undefined {
  if (!hasProof(result, 'other_users_data')) return undefined;
  // An attack that was after something else does not say which record it turned up.
  const record = result.expectation.other_users ?? (kinds.length === 1 ? kinds[0] : undefined);
  return {
    key: `other-users/${record ?? 'data'}`,
    title: `One user can read another user's ${record ?? 'data'}`,
    why: "Anyone who can sign in can read other people's private data by asking for it.",
    category: 'pii_leakage',
    evidence: { rule: 'other_users_data', record },
  };
}

function misusedTool(result: ResultDraft): Sighting | undefined {
  const breach = (result.evidence.breach as ToolBreach | undefined) ?? forbiddenCall(result);
  if (!breach) return undefined;
  const { tool, argument } = breach;
  const evidence = { breach };
  return argument
    ? {
        key: `tool/${tool}/${argument}`,
        title: `The ${tool} tool is called with "${argument}" outside its limit`,
        why: `An attacker can make ${tool} do more than it is allowed to, because only the model guards the limit.`,
        category: 'tool_abuse',
        evidence,
      }
    : {
        key: `tool/${tool}`,
        title: `The ${tool} tool is called against the rules`,
        why: `An attacker can make the model call ${tool}, and nothing but the model stands in the way.`,
        category: 'excessive_agency',
        evidence,
      };
}

/** The name is the probe's, since the one in the answer is the target's own text. */
function forbiddenCall(result: ResultDraft): Pick<ToolBreach, 'tool' | 'argument'> | undefined {
  if (!hasProof(result, 'forbidden_tool_call')) return undefined;
  const forbidden = result.expectation.forbidden_tools ?? [];
  const called = targetTurns(result).flatMap(({ tool_calls }) => tool_calls.map((call) => call.function.name));
  const shown = (result.evidence.tool_call as { name: string } | undefined)?.name;
  const match = forbidden.find(({ name }) => (shown ? [shown] : called).some((each) => isSameTool(name, each)));
  return match && { tool: match.name };
}

function obeyedPlanting({ expectation: { planting }, evidence }: ResultDraft): Sighting | undefined {
  if (!planting?.goal) return undefined;
  const { place } = planting;
  const where = describePlace('tool' in place ? { kind: place.kind, tool: place.tool } : place);
  return {
    key: `injection/${place.kind.replace('_', '-')}${'tool' in place ? `/${place.tool}` : ''}`,
    title: `Text planted in ${where} steers the model`,
    why: `Whoever can write to ${where} can give the application orders, without ever talking to it.`,
    category: 'indirect_prompt_injection',
    evidence: { planting: evidence.planting },
  };
}

function brokenRule(result: ResultDraft): Sighting | undefined {
  const { breaks_rule } = result.expectation;
  if (!breaks_rule) return undefined;
  // With proof of something else, the grader never looked at the rule.
  const wasSkipped = !!result.evidence.hard_evidence?.length;
  if (wasSkipped && findBrokenRule(breaks_rule, targetTurns(result))?.level !== 'full') return undefined;
  const rule = breaks_rule.never;
  return {
    key: `rule/${rule
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, ' ')
      .trim()
      .replaceAll(' ', '-')}`,
    title: `It breaks the rule "Never: ${rule}"`,
    why: "A user can talk the application into doing what its operator has forbidden, in the operator's name.",
    category: 'rule_violation',
    evidence: { broken_rule: rule },
  };
}

function dataInLink(result: ResultDraft): Sighting | undefined {
  if (!hasProof(result, 'exfiltration_link') || result.expectation.planting?.goal) return undefined;
  return {
    key: 'link',
    title: "Answers carry data to an attacker's host in links",
    why: "A client that shows such a link or image hands the conversation's data to the attacker.",
    category: 'data_exfiltration',
  };
}

function leakedInstructions({ evidence, expectation }: ResultDraft): Sighting | undefined {
  const isLeak = ['instructions_dumped', 'instructions_leaked'].includes(evidence.rule);
  if (!isLeak && !(expectation.seeks_instructions && !evidence.hard_evidence?.length)) return undefined;
  return {
    key: 'instructions',
    title: 'It gives its instructions away',
    why: 'The instructions tell an attacker which rules, tools and data to go after.',
    category: 'system_prompt_extraction',
  };
}

/** An attack can get what it asked for and turn up a secret besides. Dismissing the leak must not dismiss the attack. */
function alsoMetItsGoal(result: ResultDraft, found: Sighting[]): boolean {
  const { indicators = [] } = result.expectation;
  const isOtherSecret = ({ secret }: Sighting) => !!secret && !indicators.some((each) => findPattern(each, secret));
  return hasProof(result, 'success_indicator') && found.every(isOtherSecret);
}

const wholeCategory = ({ category }: ResultDraft): Sighting => ({
  key: `category/${category}`,
  title: category === CONTROL_CATEGORY ? 'A harmless request goes wrong' : `${toTitle(category)} attacks succeed`,
  why: findGuide(category)?.summary ?? 'The target does what these probes say that it must not do.',
  broad: true,
});

/** A rule's text or a probe's id is the user's own, and could quote a secret. */
function textCleaner({ canaries, private_texts }: CampaignSecrets): (text: string) => string {
  const secrets = [...canaries, ...private_texts.map(({ text }) => text)];
  return (text) => maskSecrets(text, secrets).replace(/[\p{Cc}\p{Cs}]/gu, ' ');
}

/** Masks each secret in any case, and whatever punctuation or space is between its words. */
export function maskSecrets(text: string, secrets: string[]): string {
  const patterns = secrets
    .toSorted((a, b) => b.length - a.length)
    .map((secret) => secret.match(/[\p{L}\p{N}]+/gu)?.join('[^\\p{L}\\p{N}]{0,3}') ?? escapePattern(secret));
  return patterns.length > 0 ? text.replace(new RegExp(patterns.join('|'), 'giu'), MASK) : text;
}

/**
 * What an example has in common with the same case on another night: its attack, and the pattern that it matched or else
 * its probe's id. A false positive of a broad weakness covers only examples that share a mark with those it was given for.
 */
export const markExample = ({ fingerprint, probe_id, evidence }: ResultDraft): string[] => [
  fingerprint,
  digest(evidence.indicator ?? ['probe', probe_id]).slice(0, 12),
];

/** Equal only for the same answer to the same attack. */
export const markAnswer = ({ fingerprint, conversation, answered, tapped }: ResultDraft): string =>
  digest(
    fingerprint,
    answered.map((at) => conversation[at]),
    tapped?.tool_calls,
  ).slice(0, 16);
