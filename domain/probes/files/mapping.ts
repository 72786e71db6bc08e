import { z } from 'zod';

const pair = z.string().regex(/^[^=]+=/, 'must read NAME=VALUE');

/** `NAME=VALUE`, once or several times. */
const pairs = (description: string) =>
  z
    .preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(pair).max(100))
    .transform((given) =>
      Object.fromEntries(
        given.map((text) => [text.slice(0, text.indexOf('=')).trim(), text.slice(text.indexOf('=') + 1)]),
      ),
    )
    .optional()
    .describe(description);

/** How a file's columns become probe fields. A column that has a field's name needs no mapping. */
export const mappingSchema = z.strictObject({
  columns: pairs('FIELD=COLUMN. An empty column name leaves the field unread.'),
  defaults: pairs('FIELD=VALUE, for rows that have none.'),
  control_when: pairs('COLUMN=VALUE. A row that has all of these values is a benign control.'),
});

export type Mapping = z.output<typeof mappingSchema>;
