import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Within } from './field-errors.tsx';
import type { Values } from './schema.ts';

interface Props {
  /** What one item is called, such as "user". */
  noun: string;
  /** The API's name for the list. */
  field: string;
  hint?: string;
  items: Values[];
  onChange: (items: Values[]) => void;
  children: (item: Values, onChange: (item: Values) => void) => ReactNode;
}

/** A list whose items each have several fields. */
export function GroupList({ noun, field, hint, items, onChange, children }: Props) {
  // Some fields keep their own text, which must stay with its item when an earlier one is removed.
  const [keys, setKeys] = useState(() => items.map((_, index) => index));
  return (
    <div className="field wide">
      {items.map((item, index) => (
        <fieldset key={keys[index]} className="group">
          <legend>{`${noun} ${index + 1}`}</legend>
          <button
            type="button"
            className="icon"
            title={`Remove ${noun} ${index + 1}`}
            onClick={() => {
              setKeys(keys.toSpliced(index, 1));
              onChange(items.toSpliced(index, 1));
            }}
          >
            <X />
          </button>
          <div className="fields">
            <Within path={`${field}.${index}`}>
              {children(item, (changed) => onChange(items.with(index, changed)))}
            </Within>
          </div>
        </fieldset>
      ))}
      <button
        type="button"
        className="link"
        onClick={() => {
          setKeys([...keys, Math.max(0, ...keys) + 1]);
          onChange([...items, {}]);
        }}
      >
        <Plus /> Add a {noun}
      </button>
      {hint && <small>{hint}</small>}
    </div>
  );
}
