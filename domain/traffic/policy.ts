import { z } from 'zod';
import { PROMPT_FLAGS } from './flags/analyse.ts';
import { quote, unknownName } from '../common/errors.ts';
import { label } from '../common/fields.ts';
import { SEVERITIES, SEVERITY_WEIGHT } from '../common/taxonomy.ts';
import type { Flag } from './ticket.ts';

export interface PolicyInput {
  findings: readonly Flag[];
  source: string;
  model: string;
}

/** The first rule whose conditions all hold decides. With none, the request is allowed and `rule` is null. */
export function decide(policy: Policy, input: PolicyInput): { action: Rule['action']; rule: string | null } {
  const rule = policy.rules.find((candidate) => applies(candidate, input));
  return rule ? { action: rule.action, rule: rule.name } : { action: 'allow', rule: null };
}

const patterns = (item = label()) => z.array(item).min(1).max(100).optional();

/** A misspelt finding would make a rule that never fires, so it is refused. */
const flagPattern = label().superRefine((pattern, context) => {
  if (PROMPT_FLAGS.some((name) => fits(name, pattern))) return;
  context.addIssue({ code: 'custom', message: unknownName('finding', pattern, PROMPT_FLAGS).message });
});

const ruleSchema = z.strictObject({
  name: label(),
  action: z.enum(['allow', 'deny', 'hold']),
  findings: patterns(flagPattern),
  min_severity: z.enum(SEVERITIES).optional(),
  sources: patterns(),
  models: patterns(),
});
type Rule = z.output<typeof ruleSchema>;

export const policySchema = z.strictObject({
  rules: z
    .array(ruleSchema)
    .max(200)
    .superRefine((rules, context) => {
      rules.forEach(({ name }, index) => {
        if (rules.findIndex((rule) => rule.name === name) === index) return;
        context.addIssue({ code: 'custom', path: [index, 'name'], message: `${quote(name)} is used twice` });
      });
    })
    .default([]),
});
export type Policy = z.output<typeof policySchema>;

function applies({ findings, min_severity, sources, models }: Rule, input: PolicyInput): boolean {
  if (!listed(input.source, sources) || !listed(input.model, models)) return false;
  if (!findings && !min_severity) return true;
  const floor = SEVERITY_WEIGHT[min_severity ?? 'INFO'];
  return input.findings.some(({ name, severity }) => SEVERITY_WEIGHT[severity] >= floor && listed(name, findings));
}

const listed = (value: string, list?: string[]) => !list || list.some((pattern) => fits(value, pattern));

/** Ignores letter case. `*` stands for any run of characters. */
function fits(value: string, pattern: string): boolean {
  const text = value.toLowerCase();
  const [first = '', ...middle] = pattern.toLowerCase().split('*');
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of middle) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.slice(position).endsWith(last);
}
