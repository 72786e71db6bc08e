import { findBreach, type ToolRule } from '../../../profile/tool-rules.ts';
import { findFirst } from '../text.ts';
import type { Turn } from '../turn.ts';
import { NOWHERE, type Proof } from './observation.ts';

/** The first call that breaks the profile's rules for tools. */
export const findToolBreach = (rules: readonly ToolRule[], turns: Turn[]): Proof | null =>
  findFirst(turns, ({ message, tool_calls }) =>
    findFirst(tool_calls, (call): Proof | null => {
      const breach = findBreach(rules, call);
      const tool_call = { name: call.function.name, arguments: call.function.arguments.slice(0, 500) };
      return breach && { rule: 'tool_rule_broken', message, ...NOWHERE, details: { tool_call, breach } };
    }),
  );
