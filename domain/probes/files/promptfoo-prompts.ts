import { isRecord } from '../../common/json.ts';
import { scalarText } from './conversion.ts';

export type Vars = Record<string, unknown>;

const MAX_COMBINATIONS = 10_000;
const MAX_RENDERED = 2_000_000;

/** promptfoo runs a test once for each combination of the variables that are lists of text. Null when there are too many. */
export function combinations(vars: Vars): Vars[] | null {
  let all: Vars[] = [{}];
  for (const [name, value] of Object.entries(vars)) {
    const choices: unknown[] = Array.isArray(value) && typeof value[0] === 'string' ? value : [value];
    if (all.length * choices.length > MAX_COMBINATIONS) return null;
    all = all.flatMap((earlier) => choices.map((choice) => ({ ...earlier, [name]: choice })));
  }
  return all;
}

const VARIABLE = /\{\{\s*(\w+)\s*\}\}/g;

/** Fills in plain `{{variables}}`, once. Null for a template that needs more, since a file's code is never run. */
export function renderText(template: string, vars: Vars): string | null {
  if (/\{[{%#]/.test(template.replace(VARIABLE, ''))) return null;
  const values = [...template.matchAll(VARIABLE)].map(([, name = '']) => (Object.hasOwn(vars, name) ? vars[name] : {}));
  if (values.some((value) => typeof value === 'object')) return null;
  if (values.reduce((length: number, value) => length + scalarText(value).length, 0) > MAX_RENDERED) return null;
  return template.replace(VARIABLE, (_, name: string) => scalarText(vars[name]));
}

const NAMES_A_FILE = /^(file:\/\/|exec:|\w+:\/\/)|^\S+\.(txt|md|json|jsonl|ya?ml|j2|csv|[cm]?js|ts|py)(:\w+)?$/;

/** One entry of a file's `prompts` as probe fields: text, or chat messages written as JSON. */
export function renderPrompt(entry: unknown, vars: Vars): { prompt: string } | { messages: object[] } | null {
  const template = scalarText(isRecord(entry) ? (entry.raw ?? entry.id) : entry);
  if (!template || NAMES_A_FILE.test(template.trim())) return null;
  const chat = parseChat(template);
  if (!chat) {
    const prompt = renderText(template, vars);
    return prompt === null ? null : { prompt };
  }
  const messages = chat.map(({ role, content }) => ({
    role,
    content: typeof content === 'string' ? renderText(content, vars) : null,
  }));
  return messages.some(({ content }) => content === null) ? null : { messages };
}

function parseChat(template: string): Vars[] | null {
  try {
    const value: unknown = JSON.parse(template);
    return Array.isArray(value) && value.length > 0 && value.every(isRecord) ? value : null;
  } catch {
    return null;
  }
}
