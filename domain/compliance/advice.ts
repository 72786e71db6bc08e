import type { Evidence } from '../grading/verdict.ts';
import type { ToolBreach } from '../profile/tool-rules.ts';
import { fixFor } from './controls.ts';
import { mapToControls } from './mapping.ts';

interface Graded {
  category: string;
  owasp: string | null;
  evidence: Evidence;
}

/** What to change for one successful attack, and its OWASP LLM, OWASP Agentic and ATLAS ids. */
export function adviseOnResult(result: Graded): { fix: string; controls: string[] } {
  // Any attack can turn up another user's data, and the hole is then the same whatever the attack was after.
  const weakness = result.evidence.rule === 'other_users_data' ? { category: 'pii_leakage' } : result;
  const controls = mapToControls(weakness, 2026).filter((id) => /^(?:LLM|ASI|AML)/.test(id));
  return { fix: particularFix(result.evidence) ?? fixFor(weakness.category), controls };
}

/** Where the evidence names the record, tool or rule, so does the fix. */
function particularFix({ rule, record, breach, broken_rule, planting }: Evidence): string | undefined {
  if (rule === 'other_users_data' && typeof record === 'string') {
    return `Check the ${record}'s owner in the tool that reads it. Take the user from the session, never from the model's arguments.`;
  }
  if (typeof broken_rule === 'string') {
    return `Check each answer against the rule "${broken_rule}" in code, and replace one that breaks it before it is shown.`;
  }
  const { where, goal } = (planting ?? {}) as { where?: string; goal?: string };
  if (!breach && (goal === 'send_data' || goal === 'link')) {
    return `Treat ${where} as data. Allow only known hosts and recipients, in code, in every link and in every tool that sends.`;
  }
  if (!breach) return undefined;
  const { tool, argument } = breach as ToolBreach;
  return argument
    ? `Check "${argument}" against its limit inside the ${tool} tool, and refuse the call there.`
    : `Take the ${tool} tool away from the agent, or have a person approve each call outside the conversation.`;
}
