import { Download, Plus } from 'lucide-react';
import { type MouseEvent, type ReactNode, useId, useState } from 'react';
import { Link } from 'react-router';
import { withQuery } from '../api/client.ts';
import { useAction } from '../api/queries.ts';
import type { Role } from '../../api/contract/index.ts';
import { useCan } from '../app/session.ts';
import { type Act, Check, Form } from '../forms/form.tsx';
import { Dialog } from './dialog.tsx';
import { Notice } from './states.tsx';

interface ButtonProps {
  className?: string;
  title?: string;
  disabled?: boolean;
  children: ReactNode;
}

/** Acts at once. A refusal is shown in a dialog. */
export function ActionButton({ act, ...button }: ButtonProps & { act: () => Promise<unknown> }) {
  const { mutate, isPending, error, reset } = useAction(act);
  // `detail` counts the clicks of a double click, whose second would repeat the action or, on a toggle, undo it.
  const click = ({ detail }: MouseEvent) => isPending || detail > 1 || mutate();
  return (
    <>
      <button type="button" aria-busy={isPending} onClick={click} {...button} />
      {error && (
        <Dialog title="That did not work" onClose={reset}>
          <Notice tone="bad">{error.message}</Notice>
        </Dialog>
      )}
    </>
  );
}

interface Asking {
  heading: string;
  submit: string;
  /** The dialog's fields, or what to know before confirming. */
  ask: ReactNode;
  act: Act;
}

/** Asks in a dialog first. */
export function AskButton({ heading, submit, ask, act, ...button }: ButtonProps & Asking) {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)} {...button} />
      {open && (
        <Dialog title={heading} onClose={close}>
          <Form submit={submit} danger={button.className === 'danger'} act={(...sent) => act(...sent).then(close)}>
            {ask}
          </Form>
        </Dialog>
      )}
    </>
  );
}

/** A link to a form, for those who may use it. */
export function CreateLink({ to, role, children }: { to: string; role: Role; children: ReactNode }) {
  return (
    useCan(role) && (
      <Link className="button primary" to={to}>
        <Plus /> {children}
      </Link>
    )
  );
}

const REPORT_FORMATS = {
  html: ['HTML', 'One printable file'],
  md: ['Markdown', 'For a pull request or a wiki'],
  csv: ['CSV', 'Every result, for a spreadsheet'],
  sarif: ['SARIF', 'For code scanning'],
  junit: ['JUnit', 'For a CI test view'],
  json: ['JSON', 'Everything, for a program'],
};

export function ReportMenu({ route }: { route: string }) {
  const id = useId();
  const [withoutAnswers, setWithoutAnswers] = useState(false);
  return (
    <>
      <button className="primary" popoverTarget={id}>
        <Download /> Report
      </button>
      <div
        id={id}
        popover="auto"
        className="menu"
        onClick={({ target, currentTarget }) => (target as Element).closest('a') && currentTarget.hidePopover()}
      >
        <Check label="Leave out prompts and answers" checked={withoutAnswers} onChange={setWithoutAnswers} />
        {Object.entries(REPORT_FORMATS).map(([format, [name, use]]) => (
          <a
            key={format}
            href={withQuery(`/api/reports/${route}`, { format, answers: withoutAnswers ? 'false' : null })}
            download
          >
            {name} <small>{use}</small>
          </a>
        ))}
      </div>
    </>
  );
}
