import { createContext, type ReactNode, use } from 'react';
import type { FieldError } from '../text/field-errors.ts';

/** What the server found wrong with the form around here. */
export const FieldErrors = createContext<FieldError[]>([]);

const PathPrefix = createContext('');

/** Says where in the request the fields inside it go, such as `options`. */
export function Within({ path, children }: { path: string; children: ReactNode }) {
  return <PathPrefix value={`${use(PathPrefix)}${path}.`}>{children}</PathPrefix>;
}

/** What is wrong with this field, or with an item of it. */
export function useFieldError(name: string | undefined): string | undefined {
  const path = `${use(PathPrefix)}${name}.`;
  return use(FieldErrors).find((error) => name && `${error.path}.`.startsWith(path))?.text;
}
