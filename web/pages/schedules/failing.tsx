import { Link } from 'react-router';
import type { Page, Schedule } from '../../../api/contract/index.ts';
import { useGet } from '../../api/queries.ts';
import { useCan } from '../../app/session.ts';
import { describeRefusal } from '../../text/field-errors.ts';
import { Visible } from '../../text/untrusted.tsx';
import { Notice } from '../../ui/states.tsx';

/** The schedules that should be scanning and are not. */
export function FailingSchedules() {
  const schedules = useGet<Page<Schedule>>('/schedules?limit=1000', { live: true }).data?.items ?? [];
  const mayRepair = useCan('reviewer');
  return schedules.map(({ id, name, error, paused, agent_removed }) => {
    if (!error || paused) return null;
    const repair = mayRepair && !agent_removed && (
      <Link className="button" to={`/schedules/${id}`}>
        Repair it
      </Link>
    );
    return (
      <Notice key={id} tone="bad" action={repair}>
        <strong>{name} cannot start.</strong> <Visible text={describeRefusal(error)} />
        {agent_removed && ' Delete the schedule, and make one for another target.'}
      </Notice>
    );
  });
}
