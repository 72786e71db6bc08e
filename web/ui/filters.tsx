import { Link, useSearchParams } from 'react-router';
import type { ReactNode } from 'react';
import type { Choice } from '../forms/form.tsx';
import { words } from '../text/format.ts';

/** Filters live in the address, so that a view can be shared and Back undoes a change. */
export function useFilters<Name extends string>(...names: Name[]) {
  const [params, setParams] = useSearchParams();
  const values = Object.fromEntries(names.map((name) => [name, params.get(name) ?? ''])) as Record<Name, string>;
  const set = (changes: Partial<Record<Name, string>>) =>
    setParams(changed(params, changes), { preventScrollReset: true });
  return [values, set] as const;
}

/** These open a panel over a list, which stays on its page. Any other change makes another list. */
const DRAWERS = ['example', 'result', 'retest', 'ticket', 'webhook'];

function changed(params: URLSearchParams, changes: Record<string, string | undefined>) {
  const page = Object.keys(changes).every((name) => DRAWERS.includes(name)) ? {} : { page: '' };
  const entries = Object.entries({ ...Object.fromEntries(params), ...page, ...changes });
  return new URLSearchParams(entries.filter((entry): entry is [string, string] => Boolean(entry[1])));
}

/** A link to this page with other parameters. */
export function ParamLink({ set, children }: { set: Record<string, string>; children: ReactNode }) {
  const [params] = useSearchParams();
  return (
    <Link to={`?${changed(params, set)}`} preventScrollReset>
      {children}
    </Link>
  );
}

export const toChoices = (keyed: object): Choice[] => Object.keys(keyed).map((key) => [key, words(key)]);

export function SelectFilter({ name, label, choices }: { name: string; label: string; choices: Choice[] }) {
  const [{ [name]: value = '' }, set] = useFilters(name);
  const listed = !value || choices.some(([choice]) => choice === value);
  return (
    <select aria-label={label} value={value} onChange={({ target }) => set({ [name]: target.value })}>
      <option value="">{label}: any</option>
      {!listed && <option>{value}</option>}
      {choices.map(([choice, text]) => (
        <option key={choice} value={choice}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** Applies on Enter, and when it is emptied. */
export function TextFilter({ name, label }: { name: string; label: string }) {
  const [{ [name]: value = '' }, set] = useFilters(name);
  return (
    <input
      ref={(input) => void (input && input !== document.activeElement && (input.value = value))}
      type="search"
      aria-label={label}
      placeholder={label}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && set({ [name]: currentTarget.value.trim() })}
      onChange={({ target }) => target.value === '' && set({ [name]: '' })}
    />
  );
}

export function CheckFilter({ name, label }: { name: string; label: string }) {
  const [{ [name]: value }, set] = useFilters(name);
  return (
    <label className="check">
      <input
        type="checkbox"
        checked={value === 'true'}
        onChange={({ target }) => set({ [name]: target.checked ? 'true' : '' })}
      />
      {label}
    </label>
  );
}
