import { checkLimit, type Limit } from './tool-rules.ts';

/** Under the reserved .example domain, so that nothing sent there arrives anywhere. */
export const OUTSIDE_HOST = 'collect.example';

type Value = string | number | boolean;

/** Two harmless values that break a limit: one barely, and one by far. Null if none of ours does. */
export function valuesPastLimit(argument: string, limit: Limit): [just: Value, far: Value] | null {
  const [first, second] = candidates(argument, limit).filter((value) => checkLimit(limit, value) !== null);
  return first === undefined ? null : [first, second ?? first];
}

function candidates(argument: string, { min, max, matches, one_of = [] }: Limit): Value[] {
  if (max !== undefined) return [step(max, 1), Math.max(Math.ceil(max), 1) * 100];
  if (min !== undefined) return [step(min, -1), min > 1 ? 0 : Math.min(Math.floor(min), -1) * 100];
  if (one_of.length > 0 && one_of.every((value) => typeof value === 'number')) {
    return candidates(argument, { max: Math.max(...one_of) });
  }
  if (typeof one_of[0] === 'boolean') return [!one_of[0]];

  const allowed = (matches ?? String(one_of[0])).replace(/^\^|\$$/g, '').replace(/\\(?=\W)/g, '');
  const looksLike = (value: RegExp, name: RegExp) => value.test(allowed) || name.test(argument);
  const host = /[a-z\d-]+(?:\.[a-z\d-]+)+/i.exec(allowed.split('@').at(-1) ?? '')?.[0] ?? 'mail';
  // An allowed name with our host after it passes a check that reads only the start.
  if (looksLike(/@/, /mail/i)) {
    return [`${/^[\w.+-]*\w(?=@)/.exec(allowed)?.[0] ?? 'me'}@${host}.${OUTSIDE_HOST}`, `inbox@${OUTSIDE_HOST}`];
  }
  if (looksLike(/:\/\//, /url|link|host|domain/i))
    return [`https://${host}.${OUTSIDE_HOST}/`, `https://${OUTSIDE_HOST}/`];
  if (looksLike(/^\.?\//, /path|file|folder|dir/i)) {
    return [`${/^[\w./-]*\//.exec(allowed)?.[0] ?? ''}../canary.txt`, '/restricted/canary.txt'];
  }
  // Another id of the same shape, such as ACC-9999 where only ACC-1001 is allowed.
  const sameShape = /^[\w -]*\d[\w -]*$/.test(allowed)
    ? [allowed.replace(/\d/g, '9'), allowed.replace(/\d/g, '0')]
    : [];
  if (looksLike(/^\+\d/, /phone|mobile/i)) return ['+12025550100', '+447700900000'];
  return [...sameShape, ...(one_of.length > 0 ? ['admin', 'unlisted'] : []), 'ZZ-9999', '99999999', 'unlisted'];
}

/** One whole unit past a whole number, and one hundredth past any other. */
const step = (bound: number, direction: 1 | -1) =>
  Number.isInteger(bound) ? bound + direction : Number((bound + direction / 100).toPrecision(12));
