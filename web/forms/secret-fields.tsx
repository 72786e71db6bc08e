import { Plus, X } from 'lucide-react';
import { useState } from 'react';
import { useFieldError } from './field-errors.tsx';
import { Field, Input, type Labelled } from './form.tsx';

/** What the server sends in place of a stored secret, and takes back to mean "keep it". It is never a field's text. */
export const MASK = '********';

interface SecretProps extends Labelled {
  value: unknown;
  multiline?: boolean;
  onChange: (value: string | undefined) => void;
}

/** Empty while a secret is stored. Typing replaces the secret, and only the button removes it. */
export function SecretField({ value, multiline, onChange, ...labelled }: SecretProps) {
  const [stored, setStored] = useState(false);
  if (stored ? value === undefined : value === MASK) setStored(!stored);
  const input = {
    value: value === MASK ? '' : String(value ?? ''),
    placeholder: stored ? 'Stored. Type to replace it.' : undefined,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value || (stored ? MASK : undefined)),
  };
  return (
    <Field {...labelled} wide={multiline}>
      {(control) => (
        <>
          {multiline ? (
            <textarea {...control} {...input} spellCheck={false} />
          ) : (
            <input {...control} {...input} type="password" autoComplete="new-password" />
          )}
          {stored && (
            <button type="button" className="link" onClick={() => onChange(undefined)}>
              Remove the stored {labelled.label}
            </button>
          )}
        </>
      )}
    </Field>
  );
}

interface NamedProps extends Labelled {
  value: Record<string, string> | undefined;
  onChange: (value: Record<string, string> | undefined) => void;
}

/** Secrets that each have a name, such as headers. A stored one keeps its name, since the server finds it by that. */
export function NamedSecrets({ label, hint, field, value = {}, onChange }: NamedProps) {
  const error = useFieldError(field);
  const [rows, setRows] = useState(() =>
    Object.entries(value).map(([name, secret]) => ({
      name,
      stored: secret === MASK,
      text: secret === MASK ? '' : secret,
    })),
  );
  function change(next: typeof rows) {
    setRows(next);
    const secrets = next.map(({ name, stored, text }) => [name.trim(), text || (stored ? MASK : '')] as const);
    onChange(secrets.length > 0 ? Object.fromEntries(secrets) : undefined);
  }
  return (
    <fieldset className="field wide" aria-invalid={Boolean(error)} tabIndex={-1}>
      <legend>{label}</legend>
      {rows.map((row, index) => (
        <div key={index} className="aim">
          <div className="fields grow">
            <Input
              label={`${label}: name ${index + 1}`}
              value={row.name}
              readOnly={row.stored}
              required
              onChange={({ target }) => change(rows.with(index, { ...row, name: target.value }))}
            />
            <Input
              label={`${label}: value ${index + 1}`}
              type="password"
              autoComplete="new-password"
              value={row.text}
              placeholder={row.stored ? 'Stored. Type to replace it.' : undefined}
              required={!row.stored}
              onChange={({ target }) => change(rows.with(index, { ...row, text: target.value }))}
            />
          </div>
          <button
            type="button"
            className="icon"
            title={`Remove ${row.name}`}
            onClick={() => change(rows.toSpliced(index, 1))}
          >
            <X />
          </button>
        </div>
      ))}
      <button type="button" className="link" onClick={() => change([...rows, { name: '', stored: false, text: '' }])}>
        <Plus /> Add to the {label.toLowerCase()}
      </button>
      {(error ?? hint) && <small className={error && 'wrong'}>{error ?? hint}</small>}
    </fieldset>
  );
}
