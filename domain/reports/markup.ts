import { escapeUTF8 } from 'entities';
import { visible } from './text.ts';

/** Text that is already markup. Only the `markup` tag should make one from a value. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | null | undefined | Content[];

/** A template of HTML or XML. Every value is escaped, unless this tag made it. */
export const markup = (parts: TemplateStringsArray, ...values: Content[]): Markup =>
  new Markup(parts.reduce((source, part, index) => source + toSource(values[index - 1]) + part));

function toSource(value: Content): string {
  if (value instanceof Markup) return value.source;
  if (Array.isArray(value)) return value.map(toSource).join('');
  if (value === false || value == null) return '';
  return escapeUTF8(visible(String(value)));
}

export async function* toSources(pieces: AsyncIterable<Markup>): AsyncIterable<string> {
  for await (const { source } of pieces) yield source;
}
