import { z } from 'zod';

/** One line of printable text: safe in a `text` column, a header and a terminal. Spaces around it are dropped. */
export const label = (max = 160) => exactLabel(max, z.string().trim());

/** The same with its spaces kept, as a password needs. */
export const exactLabel = (max: number, text = z.string()) =>
  text
    .min(1)
    .max(max)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'must not contain control characters');

/** A list, also accepted as one comma-separated string. */
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess(
    (value) =>
      typeof value === 'string'
        ? value
            .split(',')
            .map((part) => part.trim())
            .filter(Boolean)
        : value,
    z.array(item).max(1000),
  );

/** An http(s) address without credentials or a trailing slash. */
export const httpUrl = label(2000)
  .refine((value) => /^https?:$/.test(URL.parse(value)?.protocol ?? ''), 'must be an http:// or https:// URL')
  .refine((value) => !URL.parse(value)?.password, 'must not contain a password')
  .overwrite((value) => value.replace(/\/+$/, ''));
