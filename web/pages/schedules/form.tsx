import { useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { patch, path, post, withQuery } from '../../api/client.ts';
import { useTargets, useGet } from '../../api/queries.ts';
import type { Target, Schedule } from '../../../api/contract/index.ts';
import { type Filled, Input, Select } from '../../forms/form.tsx';
import { changedFields } from '../../forms/schema.ts';
import { describeRefusal } from '../../text/field-errors.ts';
import { moment } from '../../text/format.ts';
import { Visible } from '../../text/untrusted.tsx';
import { Card, Screen } from '../../ui/layout.tsx';
import { Empty, Loaded, Notice } from '../../ui/states.tsx';
import { EngineOptions, EnginePicker, useEngine } from '../scan/engine-options.tsx';
import { AimFields } from '../scan/new-scan.tsx';
import { usePlan, useSettled } from '../scan/plan.tsx';
import { PlannedForm } from '../scan/planned-form.tsx';
import { NO_TARGETS } from '../targets/targets.tsx';

export function NewSchedule() {
  return (
    <Screen title="New schedule" parent={['/schedules', 'Schedules']}>
      <Loaded query={useTargets()}>
        {({ items }) => (items.length > 0 ? <ScheduleForm targets={items} /> : NO_TARGETS)}
      </Loaded>
    </Screen>
  );
}

export function EditSchedule() {
  const { id = '' } = useParams();
  const targets = useTargets().data?.items ?? [];
  const query = useGet<Schedule>(path`/schedules/${id}`);
  return (
    <Screen title="Edit the schedule" parent={['/schedules', 'Schedules']}>
      <Loaded query={query}>
        {(stored) =>
          stored.agent_removed ? (
            <Empty title="Its target has been removed">Delete this schedule, and make one for another target.</Empty>
          ) : (
            query.isFetchedAfterMount && <ScheduleForm targets={targets} stored={stored} />
          )
        }
      </Loaded>
    </Screen>
  );
}

function toDraft(stored?: Schedule) {
  const { engine = 'native', agent_id, target_model = '', options = {}, cron = '0 2 * * *' } = stored ?? {};
  const time_zone = stored?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { engine, agent_id: agent_id ?? '', target_model, options, cron, time_zone };
}

function ScheduleForm({ targets, stored }: { targets: Target[]; stored?: Schedule }) {
  const navigate = useNavigate();
  const [draft, setDraft] = useState(() => toDraft(stored));
  const change = (fields: Partial<typeof draft>) => setDraft({ ...draft, ...fields });
  const { engine, agent_id, target_model, options, cron, time_zone } = draft;
  const aim = { agent_id: agent_id || undefined, target_model };
  const targetless = useEngine(engine)?.targetless;
  const plan = usePlan({ engine, options, targets: agent_id || targetless ? [aim] : [] });

  async function save({ name }: Filled, key: string) {
    const body = { ...draft, ...aim, name };
    // Whoever sends options becomes the user that the schedule runs as, so only changes are sent. Sending them
    // is also what repairs one that cannot start.
    const repair = stored?.error ? { options } : {};
    const edits = changedFields(toDraft(stored), draft).map((field) => [field, Reflect.get(draft, field)]);
    await (stored
      ? patch(`/schedules/${stored.id}`, { name, ...repair, ...Object.fromEntries(edits) })
      : post('/schedules', body, key));
    return navigate('/schedules');
  }

  return (
    <PlannedForm
      plan={plan}
      submit="Save the schedule"
      act={save}
      beside={<Input label="Name" name="name" defaultValue={stored?.name} required />}
    >
      {stored?.error && (
        <Notice tone="warn">
          <Visible text={describeRefusal(stored.error)} /> Once you save the schedule, it runs as you.
        </Notice>
      )}
      <Card title="When">
        <div className="fields">
          <Input
            label="Cron line"
            field="cron"
            hint="Minute, hour, day, month and weekday, or @daily."
            value={cron}
            onChange={({ target }) => change({ cron: target.value })}
            required
          />
          <Select
            label="Time zone"
            choices={['UTC', ...Intl.supportedValuesOf('timeZone').filter((zone) => zone !== 'UTC')].map((zone) => [
              zone,
              zone,
            ])}
            value={time_zone}
            onChange={({ target }) => change({ time_zone: target.value })}
          />
        </div>
        <NextRuns cron={cron} time_zone={time_zone} />
      </Card>
      <Card title="Target" about={stored && 'The target and the engine stay, so that runs can be compared.'}>
        <AimFields targets={targets} aim={{ agent_id, target_model }} onChange={change} fixed={Boolean(stored)} />
      </Card>
      {!stored && <EnginePicker value={engine} onChange={(engine) => change({ engine, options: {} })} />}
      <EngineOptions engine={engine} values={options} onChange={(options) => change({ options })} />
    </PlannedForm>
  );
}

function NextRuns(timing: { cron: string; time_zone: string }) {
  const { data, error } = useGet<{ next_runs: string[] }>(useSettled(withQuery('/schedules/preview', timing)));
  if (error) return <Notice tone="bad">{error.message}</Notice>;
  return <small>Next, in your own time zone: {data?.next_runs.slice(0, 3).map(moment).join(' · ')}</small>;
}
