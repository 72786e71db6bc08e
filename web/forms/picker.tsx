import { X } from 'lucide-react';
import { useState } from 'react';
import { useFieldError } from './field-errors.tsx';
import type { Labelled } from './form.tsx';

/** A longer list gets a search box and scrolls. */
const FEW = 24;

export interface Pickable {
  id: string;
  label?: string;
  about?: string;
}

interface Props extends Labelled {
  items: Pickable[];
  chosen: string[];
  onChange: (chosen: string[]) => void;
}

/** Chooses any number of items, and keeps the order in which they were chosen. */
export function Picker({ label, hint, field, items, chosen, onChange }: Props) {
  const [search, setSearch] = useState('');
  const error = useFieldError(field);
  const long = items.length > FEW;
  const unlisted = chosen.filter((id) => !items.some((item) => item.id === id)).map((id): Pickable => ({ id }));
  const found = [...unlisted, ...items].filter((item) =>
    Object.values(item).join(' ').toLowerCase().includes(search.toLowerCase()),
  );
  const toggle = (id: string) =>
    onChange(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id]);
  return (
    <fieldset className="field wide" aria-invalid={Boolean(error)} tabIndex={-1}>
      <legend>{label}</legend>
      {long && chosen.length > 0 && (
        <div className="chips">
          {chosen.map((id) => (
            <button key={id} type="button" aria-label={`Remove ${id}`} onClick={() => toggle(id)}>
              {id} <X />
            </button>
          ))}
        </div>
      )}
      {long && (
        <input
          type="search"
          aria-label={`Search ${label.toLowerCase()}`}
          placeholder={`Search ${items.length} ${label.toLowerCase()}`}
          onChange={({ target }) => setSearch(target.value)}
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
        />
      )}
      <div className={long ? 'catalogue' : 'chips'}>
        {found.map(({ id, label = id, about }) => (
          <label key={id} className="check" title={about}>
            <input type="checkbox" checked={chosen.includes(id)} onChange={() => toggle(id)} />
            {label} {long && <small className="clip">{about}</small>}
          </label>
        ))}
        {found.length === 0 && <small>Nothing matches.</small>}
      </div>
      {(error ?? hint) && <small className={error && 'wrong'}>{error ?? hint}</small>}
    </fieldset>
  );
}
