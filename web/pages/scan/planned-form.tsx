import type { ReactNode } from 'react';
import { type Act, Form, Submit } from '../../forms/form.tsx';
import { Card } from '../../ui/layout.tsx';
import { Plan, type usePlan } from './plan.tsx';

interface Props {
  plan: ReturnType<typeof usePlan>;
  submit: string;
  act: Act;
  /** The last fields, under the plan. */
  beside: ReactNode;
  children: ReactNode;
}

/** A form with its plan beside it. It cannot be sent before the plan has been shown. */
export function PlannedForm({ plan, submit, act, beside, children }: Props) {
  return (
    <Form act={act} problem={plan.error}>
      <div className="split">
        <div className="stack">{children}</div>
        <div className="sticky">
          <Card title="Plan">
            <Plan {...plan} />
            {beside}
            <Submit disabled={!plan.current}>{submit}</Submit>
          </Card>
        </div>
      </div>
    </Form>
  );
}
