import type { Schema, Values } from '../../forms/schema.ts';

/**
 * The connection after its kind is changed. Whatever was typed under an earlier kind stays, where the new kind has that
 * field. `typed` has all of it, so that trying a kind with fewer fields loses nothing.
 */
export function changeKind(typed: Values, kind: string, { properties = {} }: Schema = {}): Values {
  const address = typed.base_url ?? typed.url;
  const kept = Object.entries({ base_url: address, url: address, ...typed }).filter(([name, value]) => {
    const field = properties[name];
    return field && value !== undefined && (field.enum?.includes(value as string) ?? true);
  });
  return { ...Object.fromEntries(kept), kind };
}

/** Adds the connection as it now stands to what was typed before. A field that it shows empty is forgotten. */
export function rememberTyped(typed: Values, current: Values, { properties = {} }: Schema = {}): Values {
  const shown = (name: string) =>
    name in properties || (/^(base_)?url$/.test(name) && ('url' in properties || 'base_url' in properties));
  return { ...Object.fromEntries(Object.entries(typed).filter(([name]) => !shown(name))), ...current };
}
