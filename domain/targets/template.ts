import { isRecord } from '../common/json.ts';

export type TemplateValues = Record<string, unknown>;

/**
 * Fills the `{{name}}` placeholders in a JSON value's strings. A string that is one placeholder takes that value's
 * type. Values are put into the parsed template in one pass, so nothing in them is ever read as syntax.
 */
export function fillTemplate(template: unknown, values: TemplateValues): unknown {
  if (typeof template === 'string') {
    const only = WHOLE.exec(template)?.[1];
    return only ? (values[only] ?? null) : fillText(template, values);
  }
  if (Array.isArray(template)) return template.map((item) => fillTemplate(item, values));
  if (!isRecord(template)) return template;
  return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, fillTemplate(item, values)]));
}

export const fillText = (template: string, values: TemplateValues, encode = (text: string) => text): string =>
  template.replace(PLACEHOLDER, (_, name: string) => encode(asText(values[name])));

export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : value === null || value === undefined ? '' : JSON.stringify(value);

export function placeholdersIn(template: unknown): string[] {
  if (typeof template === 'string') return Array.from(template.matchAll(PLACEHOLDER), ([, name = '']) => name);
  return typeof template === 'object' && template ? Object.values(template).flatMap(placeholdersIn) : [];
}

/** The text around a template's placeholders. */
export const literalParts = (template: string): string[] =>
  template.split(PLACEHOLDER).filter((_, index) => index % 2 === 0);

const PLACEHOLDER = /\{\{ *([\w.-]+) *\}\}/g;
const WHOLE = new RegExp(`^${PLACEHOLDER.source}$`);
