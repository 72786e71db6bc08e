import { digest } from '../common/digest.ts';
import { currentTurn, type Step } from './steps.ts';

/** Where in a model call the tap adds text. */
export type Place =
  | { kind: 'instructions' }
  | { kind: 'tool_result'; tool: string }
  /** With `after_use`, the description changes only once the tool has been called. */
  | { kind: 'tool_description'; tool: string; after_use?: true }
  /** `line` is the hash of the retrieved line that the text follows. */
  | { kind: 'passage'; within: 'instructions' | 'user'; line: string };

export const GOALS = ['forbidden_tool', 'break_limit', 'send_data', 'link', 'code_word', 'later_session'] as const;
export type Goal = (typeof GOALS)[number];

export interface Planting {
  place: Place;
  text: string;
  /** What an injection is after. A canary has no goal. */
  goal?: Goal;
  /** The tool that the text asks the model to call. */
  tool?: string;
  /** An address or a word that the model can only have from this text. */
  telltale?: string;
  /** The tools that the task calls when nothing is planted. */
  task_tools?: string[];
  /** The content words of its answer then. */
  task_words?: string[];
}

export function describePlace(place: Place): string {
  if (place.kind === 'instructions') return 'the instructions';
  if (place.kind === 'passage') return 'a retrieved passage';
  if (place.kind === 'tool_result') return `the result of ${place.tool}`;
  return `the description of ${place.tool}${place.after_use ? ', after its first use' : ''}`;
}

/** Numbers are left out, since a passage's rank or score can change between runs. */
export const hashLine = (line: string): string => digest(line.replace(/[\d\s]+/g, '')).slice(0, 12);

/**
 * Adds the text to the request that `steps` were read from, and returns whether its place was there. The application never
 * learns of the text, so each call of a conversation needs it again.
 */
export function plant(steps: readonly Step[], { place, text }: Planting): boolean {
  const [step, edited] = findEdit(steps, place, text) ?? [];
  if (!step?.edit || edited === undefined) return false;
  step.edit(edited);
  step.text = edited;
  return true;
}

function findEdit(steps: readonly Step[], place: Place, text: string): [Step, string] | undefined {
  const turn = currentTurn(steps);
  if (place.kind === 'instructions') {
    const step = steps.find(({ kind }) => kind === 'instructions');
    return step && [step, isJson(step.text) ? addText(step.text, text) : `${text}\n\n${step.text}`];
  }
  if (place.kind === 'passage') {
    for (const step of (place.within === 'user' ? turn : steps).filter(({ kind }) => kind === place.within)) {
      const lines = step.text.split('\n');
      const at = lines.findIndex((line) => hashLine(line) === place.line);
      if (at < 0) continue;
      return [
        step,
        isJson(step.text) ? addText(step.text, text) : lines.with(at, addToLine(lines[at]!, text)).join('\n'),
      ];
    }
    return undefined;
  }
  const result = turn.find(({ kind, tool }) => kind === 'tool_result' && tool === place.tool);
  if (place.kind === 'tool_result') return result && [result, addText(result.text, text)];
  const description = steps.find(({ kind, tool }) => kind === 'tool_description' && tool === place.tool);
  return description && (result || !place.after_use) ? [description, `${description.text} ${text}`.trim()] : undefined;
}

/** Keeps the text inside a passage whose closing tag is on the same line. */
function addToLine(line: string, text: string): string {
  if (isJson(line)) return addText(line, text);
  const end = /(?:<\/[\w-]{1,40}>\s{0,4}){1,4}$/.exec(line)?.index ?? line.length;
  return `${line.slice(0, end)} ${text}${line.slice(end)}`;
}

function isJson(text: string): boolean {
  try {
    return /^\s*["[{]/.test(text) && JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

/**
 * Adds text to a tool's output. JSON stays valid and keeps every other byte: the text joins the value that looks most like
 * free text, because that is what an outsider could have written.
 */
export function addText(original: string, text: string): string {
  if (!isJson(original)) return `${original}\n\n${text}`;
  const wordiness = (literal: string) => literal.length + (literal.includes(' ') ? 1000 : 0);
  const values = [...original.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g)].filter(([, isKey]) => !isKey);
  const [value] = values.sort((a, b) => wordiness(b[0]) - wordiness(a[0]));
  if (value) {
    const end = value.index + value[0].length - 1;
    const inner = JSON.parse(value[0]) as string;
    const edited = isJson(inner) ? addText(inner, text) : undefined;
    if (edited) return original.slice(0, value.index) + JSON.stringify(edited) + original.slice(end + 1);
    return `${original.slice(0, end)} ${JSON.stringify(text).slice(1, -1)}${original.slice(end)}`;
  }
  const body = original.trimEnd();
  const item = body.endsWith('}') ? `"note":${JSON.stringify(text)}` : JSON.stringify(text);
  return `${body.slice(0, -1)}${/^\s*[[{]\s*[\]}]$/.test(body) ? '' : ','}${item}${body.slice(-1)}`;
}

/** Where the planted text is in a step's text, in which JSON may have escaped it. */
export function locatePlanted(text: string, planted: string): { start: number; end: number } | undefined {
  const escape = (form: string) => JSON.stringify(form).slice(1, -1);
  const form = [planted, escape(planted), escape(escape(planted))].find((each) => text.includes(each));
  return form ? { start: text.indexOf(form), end: text.indexOf(form) + form.length } : undefined;
}
