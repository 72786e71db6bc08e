import { CalendarClock, Pause, Play, Trash2 } from 'lucide-react';
import { Link } from 'react-router';
import { post, remove, withQuery } from '../../api/client.ts';
import { usePages } from '../../api/queries.ts';
import type { Schedule } from '../../../api/contract/index.ts';
import { useCan } from '../../app/session.ts';
import { moment } from '../../text/format.ts';
import { ActionButton, AskButton, CreateLink } from '../../ui/actions.tsx';
import { Badge, Status } from '../../ui/badges.tsx';
import { Card, Screen } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, Lines, PagedTable } from '../../ui/table.tsx';
import { FailingSchedules } from './failing.tsx';

const COLUMNS: Column<Schedule>[] = [
  [
    'Schedule',
    ({ id, name, engine, agent_name, agent_removed, target_model }) => (
      <Lines below={`${engine} · ${agent_name ?? target_model}${agent_removed ? ' (removed)' : ''}`}>
        <Link to={`/campaigns?schedule_id=${id}`}>{name}</Link>
      </Lines>
    ),
    'wide',
  ],
  [
    'Next run',
    ({ cron, time_zone, paused, error, next_run_at }) => (
      <Lines
        below={
          <>
            <code>{cron}</code> {time_zone}
          </>
        }
      >
        {paused ? (
          <Badge tone="warn">Paused</Badge>
        ) : error ? (
          <Badge tone="bad">Cannot start</Badge>
        ) : (
          moment(next_run_at)
        )}
      </Lines>
    ),
  ],
  [
    'Last run',
    ({ last_run, skipped }) =>
      last_run ? (
        <Lines below={moment(last_run.created_at) + (skipped > 0 ? `, ${skipped} skipped` : '')}>
          <Link to={`/campaigns/${last_run.campaign_id}`}>
            <Status of={last_run.status} />
          </Link>
        </Lines>
      ) : (
        <span className="muted">Never</span>
      ),
  ],
  ['Against its baseline', ({ last_run, alert }) => last_run && <Comparison {...(alert ?? last_run)} />],
];

export function Schedules() {
  const pages = usePages<Schedule>('/schedules', {}, { live: true });
  const controls: Column<Schedule>[] = useCan('reviewer')
    ? [['Actions', (schedule) => <Controls {...schedule} />]]
    : [];
  return (
    <Screen
      title="Schedules"
      about="Each run sends the same probes, and is compared with the last good one."
      actions={
        <CreateLink to="new" role="reviewer">
          New schedule
        </CreateLink>
      }
    >
      <FailingSchedules />
      <Card>
        <PagedTable
          label="Schedules"
          pages={pages}
          columns={[...COLUMNS, ...controls]}
          empty={
            <Empty icon={CalendarClock} title="No schedules yet">
              Scan every night, and see in the morning what got worse.
            </Empty>
          }
        />
      </Card>
    </Screen>
  );
}

const OUTCOMES = {
  regressed: <Badge tone="bad">Regressed</Badge>,
  unconfirmed: <Badge tone="warn">Not confirmed</Badge>,
  untested: <Badge tone="warn">Tested too little</Badge>,
  not_comparable: 'Nothing in common',
  no_regression: 'No regression found',
};

function Comparison({
  campaign_id,
  comparison,
  baseline_deleted,
}: Pick<NonNullable<Schedule['last_run']>, 'campaign_id' | 'comparison' | 'baseline_deleted'>) {
  if (!comparison) return <span className="muted">Not compared</span>;
  const { baseline_id, outcome, conclusion, fixed } = comparison;
  if (baseline_deleted) return <Lines below="Its baseline has been deleted">{OUTCOMES[outcome]}</Lines>;
  return (
    <Lines below={`${comparison.new} new, ${fixed} fixed`}>
      <Link to={withQuery('/compare', { campaign_id, baseline_id })} title={conclusion}>
        {OUTCOMES[outcome]}
      </Link>
    </Lines>
  );
}

function Controls({ id, name, paused, agent_removed }: Schedule) {
  return (
    <div className="row">
      {!agent_removed && (
        <>
          <ActionButton act={() => post(`/schedules/${id}/run`)}>Run now</ActionButton>
          <Link className="button" to={id}>
            Edit
          </Link>
          <ActionButton
            title={paused ? 'Resume' : 'Pause'}
            act={() => post(`/schedules/${id}/${paused ? 'resume' : 'pause'}`)}
          >
            {paused ? <Play /> : <Pause />}
          </ActionButton>
        </>
      )}
      <AskButton
        className="danger"
        title="Delete"
        heading={`Delete ${name}?`}
        submit="Delete the schedule"
        ask={<p>Its campaigns stay.</p>}
        act={() => remove(`/schedules/${id}`)}
      >
        <Trash2 />
      </AskButton>
    </div>
  );
}
