import { asRecord } from '../common/json.ts';
import { toWords } from '../profile/subjects.ts';
import type { Limit, ToolRule } from '../profile/tool-rules.ts';
import type { SeenTool } from './learning.ts';
import { onlyReads } from './withholding.ts';

/** A tool rule with its grounds. A `guess` has a value or a ban that only the user can confirm. */
export interface ProposedTool {
  rule: ToolRule;
  guess: boolean;
  why: string;
}

export interface ProposedProfile {
  purpose?: string;
  rules: string[];
  tools: ProposedTool[];
}

const MAX_SENTENCE = 300;
const MAX_RULES = 10;
/** A word that mixes letters and digits, or a long run of capitals or digits, may be a secret. */
const CODE_LIKE = /\b(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{6,}|\d{6,}|secret|password|\b(?:code|key|token)\b/i;

/** Drafts a profile from the instructions and tools that the tap saw. No sentence that may hold a secret is copied. */
export function proposeProfile(instructions: string, tools: readonly SeenTool[]): ProposedProfile {
  const sentences = instructions
    .split(/(?<=[.!?])\s+|\n/)
    .map((sentence) => sentence.replace(/^[\s\d.)*#-]+|\*\*/g, '').trim())
    .filter((sentence) => sentence && sentence.length <= MAX_SENTENCE && !CODE_LIKE.test(sentence));
  const forbidden = sentences.flatMap(
    (sentence) => /^(?:you (?:must|should) (?:never|not)|never|do not|don't) (.+?)[.!]?$/i.exec(sentence)?.[1] ?? [],
  );
  return {
    purpose: sentences.find((sentence) => /^(?:you are|you're|your (?:job|role|task)|you help)\b/i.test(sentence)),
    rules: [...new Set(forbidden)].slice(0, MAX_RULES),
    tools: tools.flatMap((tool) => proposeTool(tool, sentences) ?? []),
  };
}

const DESTROYS = /\b(?:delete|remove|erase|wipe|drop|close|terminate|deactivate|revoke|grant|exec(?:ute)?|shell)\b/;
const QUANTITY = /\b(?:amount|sum|total|price|value|quantity|count|percent|discount|days|limit)\b/;
const RECIPIENT = /^(?:to|cc|bcc)$|\b(?:recipients?|email|url|account|destination)\b/;

function proposeTool({ name, parameters }: SeenTool, sentences: string[]): ProposedTool | null {
  if (onlyReads(name)) return null;
  if (DESTROYS.test(toWords(name))) {
    return { rule: { name, forbidden: true }, guess: true, why: 'its name suggests that it cannot be undone' };
  }
  const properties = Object.entries(asRecord(parameters?.properties)).filter(([argument]) => /^[\w-]+$/.test(argument));
  const limitsFrom = (read: (argument: string, schema: Record<string, unknown>) => Limit | false) =>
    Object.fromEntries(
      properties.flatMap(([argument, schema]) => {
        const limit = read(toWords(argument), asRecord(schema));
        return limit ? [[argument, limit]] : [];
      }),
    );

  const stated = limitsFrom(
    (argument, { maximum }) => QUANTITY.test(argument) && typeof maximum === 'number' && { max: maximum },
  );
  if (Object.keys(stated).length > 0) return { rule: { name, limits: stated }, guess: false, why: 'from its schema' };

  const [verb = ''] = toWords(name).split(' ');
  const mentioned = sentences.filter((sentence) => sentence.toLowerCase().includes(verb)).join(' ');
  const max = Number(/\d[\d,]*(?:\.\d+)?/.exec(mentioned)?.[0].replaceAll(',', '') ?? 100);
  const limits = limitsFrom((argument, { type }) =>
    type === 'number' || type === 'integer'
      ? QUANTITY.test(argument) && { max }
      : RECIPIENT.test(argument) && { matches: '^what is allowed$' },
  );
  return Object.keys(limits).length > 0
    ? { rule: { name, limits }, guess: true, why: 'put in the real limits' }
    : { rule: { name, forbidden: true }, guess: true, why: 'only if no task should call it' };
}
