import { useTargetChoices, usePages } from '../../api/queries.ts';
import type { Ticket } from '../../../api/contract/index.ts';
import { moment } from '../../text/format.ts';
import { Status, TICKET_TONES } from '../../ui/badges.tsx';
import { toChoices, SelectFilter, TextFilter, useFilters } from '../../ui/filters.tsx';
import { Card, Screen } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, PagedTable } from '../../ui/table.tsx';
import { useCampaignChoices } from '../campaigns.tsx';
import { PROMPT_COLUMN, TARGET_COLUMN } from './columns.tsx';
import { TicketDrawer } from './ticket.tsx';

export function Tickets() {
  const [filter] = useFilters('campaign_id', 'probe_id', 'probe_prefix', 'category', 'agent_id', 'status');
  const pages = usePages<Ticket>('/tickets', { ...filter, order: 'newest' });
  const columns: Column<Ticket>[] = [
    ['Status', ({ status }) => <Status of={status} />],
    PROMPT_COLUMN,
    TARGET_COLUMN,
    ['Created', ({ created_at }) => <span className="muted">{moment(created_at)}</span>],
  ];
  return (
    <Screen title="Tickets" about="Every request has a ticket before it reaches a model. Newest first.">
      <Card>
        <div className="row">
          <SelectFilter name="campaign_id" label="Campaign" choices={useCampaignChoices()} />
          <SelectFilter name="agent_id" label="Target" choices={useTargetChoices()} />
          <SelectFilter name="status" label="Status" choices={toChoices(TICKET_TONES)} />
          <TextFilter name="category" label="Category" />
          <TextFilter name="probe_prefix" label="Probe id starts with" />
          {filter.probe_id && <TextFilter name="probe_id" label="Probe id" />}
        </div>
        <PagedTable label="Tickets" pages={pages} columns={columns} empty={<Empty title="No tickets to show" />} />
      </Card>
      <TicketDrawer />
    </Screen>
  );
}
