import { closest, distance } from 'fastest-levenshtein';
import type { z } from 'zod';

/** A failure that the caller can act on. The API answers with its status, and the CLI prints its message. */
export class Problem extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.name = 'Problem';
    this.status = status;
    this.code = code;
  }
}

export const badInput = (message: string) => new Problem(400, 'bad_input', message);
export const forbidden = (message: string) => new Problem(403, 'forbidden', message);
export const notFound = (what: string, id: string) => new Problem(404, 'not_found', `No ${what} ${quote(id)}.`);
export const conflict = (message: string) => new Problem(409, 'conflict', message);

export const errorMessage = (error: unknown): string =>
  error instanceof Error ? error.message || (error as { code?: string }).code || error.name : String(error);

/** Quotes a value that someone else chose, short and with control characters escaped. */
export const quote = (value: string) => JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);

/** Says that `given` is not among `known`, and offers the nearest names. */
export function unknownName(field: string, given: string, known: readonly string[]): Problem {
  const wanted = given.slice(0, 200).toLowerCase();
  const near = known.filter((name) => {
    const candidate = name.toLowerCase();
    return candidate.includes(wanted) || distance(candidate, wanted) <= Math.max(2, wanted.length / 4);
  });
  const hint =
    known.length <= 8
      ? `Expected one of: ${known.join(', ') || '(none available)'}.`
      : `Did you mean ${(near.length ? near.slice(0, 5) : [closest(wanted, known)]).join(', ')}?`;
  return badInput(`${field}: unknown value ${quote(given)}. ${hint}`);
}

/** Validates `value`, or throws a Problem that names each wrong field under `root`. */
export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown, root = ''): z.output<Schema> {
  const parsed = schema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  const more = issues.length > 5 ? ` (and ${issues.length - 5} more)` : '';
  const shown = issues.slice(0, 5).map((issue) => describeIssue(issue, root));
  throw badInput(shown.join('; ') + more);
}

function describeIssue(issue: z.core.$ZodIssue, root: string): string {
  const path = (...tail: string[]) => [root, ...issue.path.map(String), ...tail].filter(Boolean).join('.') || 'body';
  if (issue.code === 'unrecognized_keys') {
    return `${issue.keys
      .slice(0, 5)
      .map((key) => path(quote(key).slice(1, -1)))
      .join(', ')}: unknown field`;
  }
  if (issue.code === 'invalid_value' && typeof issue.input === 'string') {
    return unknownName(path(), issue.input, issue.values.map(String)).message;
  }
  return `${path()}: ${issue.message}`;
}
