import { z } from 'zod';

export type Fields = Record<string, z.ZodType>;

/** A Markdown table of a schema's fields. It has a column of defaults only if some field has one. */
export function optionTable(fields: Fields): string {
  const rows = Object.entries(fields).map(([name, field]) => ({
    name: code(name),
    fallback: defaultText(field),
    meaning: meaning(name, field),
  }));
  const hasDefaults = rows.some(({ fallback }) => fallback !== '');
  const header = { name: 'Name', fallback: 'Default', meaning: 'Meaning' };
  const rule = { name: '-', fallback: '-', meaning: '-' };
  return [header, rule, ...rows]
    .map(({ name, fallback, meaning }) => (hasDefaults ? [name, fallback, meaning] : [name, meaning]))
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

const code = (value: unknown) => `\`${String(value)}\``;

/** What the field becomes when it is left out. An object's defaults belong in its description. */
function defaultText(field: z.ZodType): string {
  const values = [field.safeParse(undefined).data].flat();
  return values
    .filter((value) => value !== undefined && value !== '' && typeof value !== 'object')
    .map(code)
    .join(', ');
}

function meaning(name: string, field: z.ZodType): string {
  const { description, ...schema } = z.toJSONSchema(field, { io: 'input', unrepresentable: 'any' });
  if (!description) throw new Error(`The field ${name} needs a .describe() text, which the manual shows.`);
  const itemChoices = (schema.items as z.core.JSONSchema.JSONSchema | undefined)?.enum;
  if (itemChoices) return `${description} Any of ${itemChoices.map(code).join(', ')}.`;
  if (schema.enum) return `${description} One of ${schema.enum.map(code).join(', ')}.`;
  return description;
}
