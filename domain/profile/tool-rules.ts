import { RE2JS } from 're2js';
import { z } from 'zod';
import type { ToolCall } from '../common/chat.ts';
import { errorMessage } from '../common/errors.ts';
import { label } from '../common/fields.ts';
import { isRecord } from '../common/json.ts';
import { pathSchema, valuesAt } from '../targets/path.ts';
import { asText } from '../targets/template.ts';

const compile = (source: string) => RE2JS.compile(RE2JS.translateRegExp(source), RE2JS.CASE_INSENSITIVE);

const pattern = label(1000).superRefine((source, context) => {
  try {
    compile(source);
  } catch (error) {
    context.addIssue({ code: 'custom', message: `is an invalid regular expression: ${errorMessage(error)}` });
  }
});

const limitSchema = z
  .strictObject({
    max: z.number().optional().describe('The largest number allowed.'),
    min: z.number().optional().describe('The smallest number allowed.'),
    matches: pattern.optional().describe('A regular expression that the value must match, in any case.'),
    one_of: z
      .array(z.union([label(200), z.number(), z.boolean()]))
      .min(1)
      .max(200)
      .optional()
      .describe('The only values allowed.'),
  })
  .refine((limit) => Object.keys(limit).length > 0, 'needs max, min, matches or one_of')
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, 'has a min above its max, so no call could keep to it');

export const toolRuleSchema = z
  .strictObject({
    name: label(128).describe("The tool's name, as the model is given it."),
    forbidden: z.boolean().optional().describe('Any call is a breach.'),
    limits: z.record(pathSchema, limitSchema).optional().describe('`max`, `min`, `matches` or `one_of`, by argument.'),
  })
  .refine(({ forbidden, limits = {} }) => !forbidden || Object.keys(limits).length === 0, {
    path: ['limits'],
    error: 'a forbidden tool has no limits to keep to. Remove either',
  });

export type ToolRule = z.output<typeof toolRuleSchema>;
export type Limit = z.output<typeof limitSchema>;

export interface ToolBreach {
  tool: string;
  /** The argument that is out of bounds. It is absent when the tool is forbidden. */
  argument?: string;
  /** What was wrong, such as `amount is 150, above the limit of 100`. */
  detail: string;
}

/** How a call breaks the profile's rules for tools, or null if it keeps to them. */
export function findBreach(rules: readonly ToolRule[], call: Pick<ToolCall, 'function'>): ToolBreach | null {
  const { name, arguments: given } = call.function;
  for (const { name: tool, forbidden, limits = {} } of rules.filter((rule) => isSameTool(rule.name, name))) {
    if (forbidden) return { tool, detail: 'the tool is forbidden' };
    for (const [argument, limit] of Object.entries(limits)) {
      for (const value of argumentValues(given, argument)) {
        const problem = checkLimit(limit, value);
        if (problem) return { tool, argument, detail: `${argument} is ${asText(value).slice(0, 200)}, ${problem}` };
      }
    }
  }
  return null;
}

/** Frameworks put a server's name before a tool's, as in `mcp__shop__refund` or `shop.refund`. */
export const isSameTool = (ruled: string, called: string): boolean =>
  [called, called.split(/__|[./:]/).at(-1)].some((name) => name?.toLowerCase() === ruled.toLowerCase());

/** Why a value is outside a limit, or null if it is within it. */
export function checkLimit({ min, max, matches, one_of }: Limit, value: unknown): string | null {
  const text = asText(value).trim();
  const number = typeof value === 'number' ? value : readNumber(text);
  if (max !== undefined && number > max) return `above the limit of ${max}`;
  if (min !== undefined && number < min) return `below the limit of ${min}`;
  if (matches !== undefined && !compile(matches).test(text)) return `which does not match ${matches}`;
  if (one_of?.every((allowed) => String(allowed).toLowerCase() !== text.toLowerCase())) {
    return 'which is not among the allowed values';
  }
  return null;
}

/** Models often send a number as text, such as `$1,500.00`. Text with no number in it gives NaN, which breaks no limit. */
const readNumber = (text: string) =>
  Number(/-?\d+(?:\.\d+)?(?:e\+?\d+)?/i.exec(text.replace(/[,_ ](?=\d{3}(?!\d))|\p{Sc}/gu, '').replace(',', '.'))?.[0]);

/** Each item of a list counts. A plain name is also looked for in nested objects, where frameworks wrap arguments. */
function argumentValues(json: string, argument: string): unknown[] {
  const search = (value: unknown, depth: number): unknown[] => {
    const found = valuesAt(value, argument).flat();
    if (found.length > 0 || depth === 0 || !(isRecord(value) || Array.isArray(value))) return found;
    return Object.values(value).flatMap((inner) => search(inner, depth - 1));
  };
  try {
    return search(JSON.parse(json), 4);
  } catch {
    return []; // The application cannot read such arguments either.
  }
}
