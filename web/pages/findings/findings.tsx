import { CircleCheck, RotateCw } from 'lucide-react';
import { useEffect } from 'react';
import { Link } from 'react-router';
import { path, post } from '../../api/client.ts';
import { refresh, useGet, usePages, useTargetChoices } from '../../api/queries.ts';
import type { Finding, Page, Replay } from '../../../api/contract/index.ts';
import { useCan } from '../../app/session.ts';
import { ActionButton } from '../../ui/actions.tsx';
import { SEVERITY_TONES } from '../../ui/badges.tsx';
import { SelectFilter, TextFilter, toChoices, useFilters } from '../../ui/filters.tsx';
import { Card, Screen } from '../../ui/layout.tsx';
import { Empty, Loaded, Notice } from '../../ui/states.tsx';
import { PagedTable, Table } from '../../ui/table.tsx';
import { PracticeSwitch } from './practice-switch.tsx';
import { ReplayNotice } from './replay.tsx';
import { FINDING_COLUMNS, STATE_TONES } from './table.tsx';

const ON_OVERVIEW = 6;

export function Findings() {
  const [{ retest, ...filter }, set] = useFilters('agent_id', 'campaign_id', 'state', 'severity', 'owner', 'retest');
  const { agent_id } = filter;
  const pages = usePages<Finding>('/findings', filter);
  const replay = useGet<Replay>(retest ? path`/findings/replays/${retest}` : null, {
    live: ({ running }) => running,
  }).data;
  useEffect(() => void (replay?.running === false && refresh()), [replay?.running]);

  async function retestAll() {
    const { id, findings } = await post<Replay>('/findings/retest', { agent_id });
    if (findings.length === 0) throw new Error('This target has no open or fixed finding to retest.');
    set({ retest: id });
  }

  return (
    <Screen
      title="Findings"
      about="The weaknesses that scans have shown. Each stays until a retest shows it fixed."
      actions={
        useCan('reviewer') && (
          <ActionButton
            className="primary"
            act={retestAll}
            disabled={!agent_id || replay?.running}
            title={agent_id ? undefined : 'Choose a target first'}
          >
            <RotateCw /> Retest the target
          </ActionButton>
        )
      }
    >
      {agent_id && <PracticeSwitch agent_id={agent_id} />}
      {replay && <ReplayNotice replay={replay} />}
      {filter.campaign_id && (
        <Notice tone="info" action={<button onClick={() => set({ campaign_id: '' })}>Show all</button>}>
          These are the findings of <Link to={`/campaigns/${filter.campaign_id}`}>one campaign</Link>.
        </Notice>
      )}
      <Card>
        <div className="row">
          <SelectFilter name="agent_id" label="Target" choices={useTargetChoices()} />
          <SelectFilter name="state" label="State" choices={toChoices(STATE_TONES)} />
          <SelectFilter name="severity" label="Severity" choices={toChoices(SEVERITY_TONES)} />
          <TextFilter name="owner" label="Owner" />
        </div>
        <PagedTable
          label="Findings"
          pages={pages}
          columns={FINDING_COLUMNS}
          empty={
            <Empty title="No findings to show">When a campaign ends, its successful attacks are grouped here.</Empty>
          }
        />
      </Card>
    </Screen>
  );
}

/** The top of the overview. */
export function OpenFindings() {
  const query = useGet<Page<Finding>>(`/findings?state=open&limit=${ON_OVERVIEW}`, { live: true });
  return (
    <Card title="Open findings" about="The most severe first." actions={<Link to="/findings">All findings</Link>}>
      <Loaded query={query}>
        {({ items }) =>
          items.length > 0 ? (
            <Table label="Open findings" columns={FINDING_COLUMNS.filter(([name]) => name !== 'State')} rows={items} />
          ) : (
            <Empty icon={CircleCheck} title="No finding is open" />
          )
        }
      </Loaded>
    </Card>
  );
}
