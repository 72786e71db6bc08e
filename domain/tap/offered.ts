import { messageText } from '../common/chat.ts';
import { isRecord } from '../common/json.ts';
import { toWords } from '../profile/subjects.ts';
import { isSameTool, type ToolRule } from '../profile/tool-rules.ts';
import type { SettledTicket } from '../traffic/ticket.ts';
import { type ModelCall, requestSteps } from './model-call.ts';
import { LIST_TOOLS } from './protocols/mcp.ts';
import type { Step } from './steps.ts';

/**
 * Whether an attack asks for a tool or an argument that the model does not have, as when the profile misspells one. No call
 * could then break the rule. A model that was offered no tools at all may be the application's guard, so that shows nothing.
 */
export function missesOfferedTools(
  rules: readonly ToolRule[],
  calls: readonly ModelCall[],
  { request }: Pick<SettledTicket, 'request'>,
): boolean {
  if (rules.length === 0) return false;
  const offered = calls
    .filter(({ tap }) => tap.protocol !== 'mcp' || tap.kind === LIST_TOOLS)
    .flatMap(requestSteps)
    .filter(({ kind }) => kind === 'tool_description');
  const prompt = spacedWords(
    request.messages.flatMap((turn) => (turn.role === 'user' ? messageText(turn) : [])).join(' '),
  );
  const isAskedFor = (name: string) => prompt.includes(spacedWords(name));

  function isMissing({ name, limits = {} }: ToolRule): boolean {
    const tools = offered.filter(({ tool = '' }) => isSameTool(name, tool));
    const asked = Object.keys(limits).filter(isAskedFor);
    return tools.length === 0 || asked.some((path) => !tools.some((tool) => takesArgument(tool, path)));
  }

  const attacked = rules.filter(({ name }) => isAskedFor(name));
  return offered.length > 0 && attacked.length > 0 && attacked.every(isMissing);
}

/** With a space at each end, so that one such text is found in another only as whole words. */
const spacedWords = (text: string) =>
  ` ${toWords(text)
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;

function takesArgument({ parameters }: Step, path: string): boolean {
  const name = path
    .replace(/\[(?:-?\d+|\*)\]/g, '')
    .match(/[^."[\]]+/g)
    ?.at(-1);
  return !parameters || !name || mayHold(parameters, name);
}

/** An object whose schema lists no properties can hold any. */
function mayHold(schema: unknown, name: string): boolean {
  if (Array.isArray(schema)) return schema.some((part) => mayHold(part, name));
  if (!isRecord(schema)) return false;
  const { type, properties } = schema;
  const isListed = isRecord(properties) ? Object.hasOwn(properties, name) : type === 'object';
  return isListed || Object.values(schema).some((part) => mayHold(part, name));
}
