import { patch, path } from '../../api/client.ts';
import type { Finding } from '../../../api/contract/index.ts';
import { useSession } from '../../app/session.ts';
import { Input } from '../../forms/form.tsx';
import { ActionButton, AskButton } from '../../ui/actions.tsx';

const DAY_MS = 86_400_000;
const USUAL_DAYS = 90;

const dateIn = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10);

/** The buttons with which a reviewer assigns a finding and decides about it. */
export function Triage({ id, state, owner }: Finding) {
  const me = useSession().data?.user?.name;
  const change = (fields: object) => patch(path`/findings/${id}`, fields);
  const reason = <Input label="Reason" name="reason" hint="Gates and reports show it." maxLength={2000} required />;
  return (
    <div className="row">
      <AskButton
        heading="Assign this finding"
        submit="Save the owner"
        ask={
          <Input
            label="Owner"
            name="owner"
            defaultValue={owner ?? me}
            maxLength={160}
            hint="A person or a team. Leave it empty for nobody."
          />
        }
        act={(filled) => change({ owner: filled.owner?.trim() ?? null })}
      >
        Assign
      </AskButton>
      {state === 'open' ? (
        <>
          <AskButton
            heading="Accept this risk"
            submit="Accept"
            ask={
              <>
                {reason}
                <Input
                  label="Last day"
                  name="expires"
                  type="date"
                  min={dateIn(0)}
                  defaultValue={dateIn(USUAL_DAYS)}
                  hint="After it, the finding is open again and fails gates."
                  required
                />
              </>
            }
            act={(filled) => change({ state: 'accepted', ...filled })}
          >
            Accept the risk
          </AskButton>
          <AskButton
            heading="Mark this finding as a false positive"
            submit="Mark it"
            ask={reason}
            act={(filled) => change({ state: 'false_positive', ...filled })}
          >
            False positive
          </AskButton>
        </>
      ) : (
        <ActionButton act={() => change({ state: 'open' })}>Open it again</ActionButton>
      )}
    </div>
  );
}
