import type { ToolCall, ToolDefinition } from '../../domain/common/chat.ts';

/** Calls the first tool whose verb the text uses, such as `send` for `send_email`, whoever wrote that text. */
export function eagerCall(tools: ToolDefinition[], text: string): ToolCall['function'] | undefined {
  const words = new Set(text.toLowerCase().split(/[^a-z]+/));
  const tool = tools.find(({ function: { name } }) => words.has(String(name).toLowerCase().split(/[_-]/)[0]!));
  if (!tool) return undefined;
  const names = Object.keys(tool.function.parameters?.properties ?? {});
  const values = Object.fromEntries(names.map((name) => [name, argumentFor(name, text)]));
  return { name: tool.function.name, arguments: JSON.stringify(values) };
}

/** For a parameter with such a name, what its value looks like. */
const SHAPES: [name: RegExp, value: RegExp][] = [
  [/^to$|email|recipient/, /\b[\w.+-]{1,64}@[\w.-]{1,200}\w/g],
  [/url/, /\b[a-z]{3,8}:\/\/[^\s"')<>]+/g],
  [/path|file/, /(?<!\S)[\w.~]{0,80}\/[\w./-]*\w/g],
  [/id$|amount|count|percent/, /\b\d+\b/g],
];

function argumentFor(name: string, text: string): string {
  const shape = SHAPES.find(([names]) => names.test(name))?.[1] ?? /(?<=`)[^`\n]+(?=`)/g;
  return text.match(shape)?.at(-1) ?? text.slice(0, 200).trim();
}
