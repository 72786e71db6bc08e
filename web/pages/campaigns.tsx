import { Radar } from 'lucide-react';
import { Link } from 'react-router';
import { type Query, withQuery } from '../api/client.ts';
import { useTargetChoices, useEngines, useGet, usePages } from '../api/queries.ts';
import type { Campaign, Page, CampaignOverview } from '../../api/contract/index.ts';
import { RateBar } from '../charts/bars.tsx';
import type { Choice } from '../forms/form.tsx';
import { moment, percent, plural } from '../text/format.ts';
import { CreateLink } from '../ui/actions.tsx';
import { CAMPAIGN_TONES, RiskBadge, Status } from '../ui/badges.tsx';
import { toChoices, SelectFilter, useFilters } from '../ui/filters.tsx';
import { Card, Screen } from '../ui/layout.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Lines, PagedTable } from '../ui/table.tsx';
import { ImportReport } from './uploads.tsx';

export const CAMPAIGN_COLUMNS: Column<CampaignOverview>[] = [
  [
    'Campaign',
    ({ id, name, engine, agent_name, target_model }) => (
      <Lines below={`${engine} · ${agent_name ?? target_model}`}>
        <Link to={`/campaigns/${id}`}>{name}</Link>
      </Lines>
    ),
    'wide',
  ],
  ['Status', ({ status }) => <Status of={status} />],
  ['Risk', (campaign) => <RiskBadge of={campaign} />],
  ['Vulnerable', ({ rates }) => <RateBar of={rates.vulnerability} />],
  ['Coverage', ({ rates }) => percent(rates.coverage.rate), 'number'],
  ['Created', ({ created_at }) => <span className="muted">{moment(created_at)}</span>],
];

export const NO_CAMPAIGNS = (
  <Empty icon={Radar} title="No campaigns to show">
    A campaign sends one engine's probes to one target, and grades the answers.
  </Empty>
);

export function CampaignTable({ filter }: { filter: Query }) {
  const pages = usePages<CampaignOverview>('/overview/campaigns', filter, {
    live: ({ items }) => items.some(({ running }) => running),
  });
  return <PagedTable label="Campaigns" pages={pages} columns={CAMPAIGN_COLUMNS} empty={NO_CAMPAIGNS} />;
}

export function Campaigns() {
  const [filter, setFilter] = useFilters('agent_id', 'engine', 'status', 'schedule_id');
  const engines = useEngines().data?.engines ?? [];
  return (
    <Screen
      title="Campaigns"
      actions={
        <>
          <ImportReport />
          <CreateLink to="/campaigns/new" role="reviewer">
            New campaign
          </CreateLink>
        </>
      }
    >
      <Card>
        <div className="row">
          <SelectFilter name="agent_id" label="Target" choices={useTargetChoices()} />
          <SelectFilter name="engine" label="Engine" choices={engines.map(({ name }) => [name, name])} />
          <SelectFilter name="status" label="Status" choices={toChoices(CAMPAIGN_TONES)} />
          {filter.schedule_id && (
            <button onClick={() => setFilter({ schedule_id: '' })}>One schedule's runs. Show all</button>
          )}
        </div>
        <CampaignTable filter={filter} />
      </Card>
    </Screen>
  );
}

/** The latest campaigns, as the options of a select. The end of its id tells apart two that are otherwise alike. */
export const useCampaignChoices = (filter: Query = {}): Choice[] =>
  useGet<Page<Campaign>>(withQuery('/redteam/campaigns', { limit: 200, ...filter })).data?.items.map(
    ({ id, name, agent_name, target_model, total_probes, created_at }) => {
      const unsaid = [agent_name, target_model].filter((part) => part && !name.includes(part));
      return [id, [moment(created_at), name, ...unsaid, plural(total_probes, 'probe'), id.slice(-4)].join(' · ')];
    },
  ) ?? [];
