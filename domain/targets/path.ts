import { isRecord } from '../common/json.ts';
import { label } from '../common/fields.ts';

/**
 * Every value at a path such as `data.messages[-1].text`. `[*]` takes all items, `["a.b"]` is a key with odd
 * characters in it, and `$` is the whole value.
 */
export function valuesAt(root: unknown, path: string): unknown[] {
  let values = [root];
  for (const [, name, quoted, index] of path.replace(/^\$/, '').matchAll(STEP)) {
    values = values.flatMap((value) => step(value, name ?? quoted ?? index ?? ''));
  }
  return values.filter((value) => value !== undefined && value !== null);
}

const STEP = /\.?([^.[\]]+)|\["([^"]*)"\]|\[(-?\d+|\*)\]/g;

export const pathSchema = label(300).refine(
  (path) => path.replace(/^\$/, '').replace(STEP, '') === '',
  'must be a path such as data.messages[0].text',
);

function step(value: unknown, key: string): unknown[] {
  if (Array.isArray(value)) return key === '*' ? value : /^-?\d+$/.test(key) ? [value.at(Number(key))] : [];
  return isRecord(value) && Object.hasOwn(value, key) ? [value[key]] : [];
}
