import { useMutation } from '@tanstack/react-query';
import { type ComponentProps, createContext, type ReactNode, use, useEffect, useId, useRef, useState } from 'react';
import { FormError } from '../api/client.ts';
import { refresh } from '../api/queries.ts';
import { Notice } from '../ui/states.tsx';
import { FieldErrors, useFieldError } from './field-errors.tsx';

/** The named fields of a form. An empty one is left out. */
export type Filled = Record<string, string | undefined>;
export type Choice = [value: string, label: string];

/** `key` is the idempotency key for whatever the form creates. It stays the same for as long as the form is open. */
export type Act = (filled: Filled, key: string) => Promise<unknown>;

interface FormProps {
  /** The button's text. Without it, the form places a `Submit` itself. */
  submit?: string;
  act: Act;
  danger?: boolean;
  /** The message to show once it has worked. */
  done?: string;
  /** What is known to be wrong before the form is sent. */
  problem?: Error | null;
  children: ReactNode;
}

const Sending = createContext({ isPending: false, error: null as Error | null });

/** A refusal is shown beside the fields that it names, and what was typed stays. */
export function Form({ submit, act, danger, done, problem, children }: FormProps) {
  // Not `randomUUID`, which a page over plain HTTP does not have.
  const [key] = useState(() => crypto.getRandomValues(new Uint32Array(4)).join('-'));
  // `isPending` changes only with the next render, which a second click can come before.
  const busy = useRef(false);
  const sending = useMutation({
    mutationFn: (filled: Filled) => act(filled, key),
    onSuccess: () => void refresh(),
    onSettled: () => (busy.current = false),
  });
  const error = problem ?? sending.error;
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const wrong = [...(element.current?.querySelectorAll<HTMLElement>('[aria-invalid=true]') ?? [])];
    wrong.forEach(unfold);
    // A `problem` comes while someone is typing, so it must not move the focus.
    if (error !== problem) wrong[0]?.focus();
  }, [error, problem]);
  return (
    <form
      ref={element}
      className="stack"
      onChange={() => sending.isSuccess && sending.reset()}
      onInvalid={({ target }) => unfold(target as HTMLElement)}
      onSubmit={(event) => {
        event.preventDefault();
        const filled = [...new FormData(event.currentTarget)].filter(([, value]) => value !== '');
        if (busy.current) return;
        busy.current = true;
        sending.mutate(Object.fromEntries(filled) as Filled);
      }}
    >
      <Sending value={sending}>
        <FieldErrors value={error instanceof FormError ? error.fields : []}>{children}</FieldErrors>
        {sending.isSuccess && done && <Notice tone="good">{done}</Notice>}
        {submit && <Submit className={danger ? 'primary danger' : 'primary'}>{submit}</Submit>}
      </Sending>
    </form>
  );
}

export function Submit(button: ComponentProps<'button'>) {
  const { isPending, error } = use(Sending);
  return (
    <>
      {error && <Notice tone="bad">{error.message}</Notice>}
      <div className="row">
        <button className="primary" aria-busy={isPending} {...button} />
      </div>
    </>
  );
}

/** The browser cannot point at a wrong field that is folded away. */
function unfold(element: HTMLElement | null): void {
  const fold = element?.closest('details');
  if (!fold) return;
  fold.open = true;
  unfold(fold.parentElement);
}

export interface Labelled {
  label: string;
  hint?: string;
  wide?: boolean;
  /** The API's name for it, by which an error finds it. By default, the control's `name`. */
  field?: string;
}

export type ControlProps = { id: string; 'aria-describedby'?: string; 'aria-invalid': boolean };

export function Field({
  label,
  hint,
  wide,
  field,
  children,
}: Labelled & { children: (control: ControlProps) => ReactNode }) {
  const id = useId();
  const error = useFieldError(field);
  return (
    <div className={wide ? 'field wide' : 'field'}>
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': (error ?? hint) && `${id}-hint`, 'aria-invalid': Boolean(error) })}
      {(error ?? hint) && (
        <small id={`${id}-hint`} className={error && 'wrong'}>
          {error ?? hint}
        </small>
      )}
    </div>
  );
}

export function Input({ label, hint, wide, field, ...input }: Labelled & ComponentProps<'input'>) {
  return (
    <Field {...{ label, hint, wide }} field={field ?? input.name}>
      {(control) => <input autoComplete="off" {...control} {...input} />}
    </Field>
  );
}

export function Check({
  label,
  hint,
  checked,
  onChange,
}: Labelled & { checked: boolean; onChange: (checked: boolean) => void }) {
  return (
    <label className="check wide">
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
      <span>
        {label} <small>{hint}</small>
      </span>
    </label>
  );
}

export function Select({
  label,
  hint,
  field,
  choices,
  ...select
}: Labelled & { choices: Choice[] } & ComponentProps<'select'>) {
  return (
    <Field {...{ label, hint }} field={field ?? select.name}>
      {(control) => (
        <select {...control} {...select}>
          {Boolean(select.value) && !choices.some(([value]) => value === select.value) && (
            <option>{select.value}</option>
          )}
          {choices.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
