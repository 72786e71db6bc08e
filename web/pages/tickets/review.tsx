import { CircleCheck } from 'lucide-react';
import { useState } from 'react';
import { useActivity, useTargetChoices, usePages } from '../../api/queries.ts';
import type { CampaignOutline, Ticket } from '../../../api/contract/index.ts';
import { useCan } from '../../app/session.ts';
import { duration, plural } from '../../text/format.ts';
import { ActionButton } from '../../ui/actions.tsx';
import { SelectFilter, useFilters } from '../../ui/filters.tsx';
import { Card, Screen } from '../../ui/layout.tsx';
import { Empty, Notice } from '../../ui/states.tsx';
import { type Column, PagedTable } from '../../ui/table.tsx';
import { type BulkDecision, useBulkDecisions } from './bulk-decision.tsx';
import { PROMPT_COLUMN, TARGET_COLUMN } from './columns.tsx';
import { Flags, TicketDrawer } from './ticket.tsx';

const NOTICED: Column<Ticket> = [
  'Noticed',
  ({ findings }) => (
    <div className="badges">
      <Flags findings={findings} />
    </div>
  ),
];

export function Review() {
  const [filter] = useFilters('campaign_id', 'agent_id');
  const pages = usePages<Ticket>('/tickets', { ...filter, status: 'PENDING', limit: 50 }, { live: true });
  const holding = useActivity().data?.running.filter(({ pending_tickets }) => pending_tickets > 0) ?? [];
  const canDecide = useCan('reviewer');
  const [ticked, setTicked] = useState<string[]>([]);
  const shown = pages.query.data?.items.map(({ id }) => id) ?? [];
  // Only what is on screen can be decided, whatever was ticked before the list moved on.
  const ids = ticked.filter((id) => shown.includes(id));
  const { ask, decide, dialogs } = useBulkDecisions();

  const tickBox = (label: string, these: string[]) => (
    <input
      type="checkbox"
      aria-label={label}
      checked={these.every((id) => ids.includes(id))}
      onChange={({ target }) =>
        setTicked([...ids.filter((id) => !these.includes(id)), ...(target.checked ? these : [])])
      }
    />
  );
  const selection: Column<Ticket> = [
    tickBox('Select all on this page', shown),
    ({ id, probe_id }) => tickBox(`Select ${probe_id ?? id}`, [id]),
  ];
  const columns: Column<Ticket>[] = [
    ...(canDecide ? [selection] : []),
    PROMPT_COLUMN,
    ...(pages.query.data?.items.some(({ findings }) => findings.length > 0) ? [NOTICED] : []),
    TARGET_COLUMN,
    ['Expires in', ({ expires_at }) => expires_at && duration((Date.parse(expires_at) - Date.now()) / 1000), 'number'],
  ];

  return (
    <Screen
      title="Review"
      about="These prompts have not been sent. A denied one never will be, and counts as untested."
    >
      {canDecide &&
        holding
          .filter(({ id }) => [id, ''].includes(filter.campaign_id))
          .map((campaign) => (
            <WholeCampaign key={campaign.id} {...campaign} ask={(verb) => ask({ verb, ids: shown, campaign })} />
          ))}
      <Card>
        <div className="heading">
          <div className="row grow">
            <SelectFilter name="campaign_id" label="Campaign" choices={holding.map(({ id, name }) => [id, name])} />
            <SelectFilter name="agent_id" label="Target" choices={useTargetChoices()} />
          </div>
          {canDecide && (
            <div className="row">
              <span className="muted">{ids.length} selected</span>
              <button
                type="button"
                className="danger"
                disabled={ids.length === 0}
                onClick={() => ask({ verb: 'Deny', ids })}
              >
                Deny selected
              </button>
              <ActionButton
                className="primary"
                disabled={ids.length === 0}
                act={() => decide({ verb: 'Approve', ids })}
              >
                Approve selected
              </ActionButton>
            </div>
          )}
        </div>
        <PagedTable
          label="Held prompts"
          pages={pages}
          columns={columns}
          empty={
            <Empty icon={CircleCheck} title="Nothing here waits for a decision">
              Prompts arrive here when their target requires approval, or its policy holds them.
            </Empty>
          }
        />
      </Card>
      <TicketDrawer />
      {dialogs}
    </Screen>
  );
}

type WholeCampaignProps = CampaignOutline & { ask: (verb: BulkDecision['verb']) => void };

function WholeCampaign({ name, agent_name, pending_tickets, total_probes, ask }: WholeCampaignProps) {
  const decide = (verb: BulkDecision['verb']) => (
    <button type="button" className={verb === 'Deny' ? 'danger' : undefined} onClick={() => ask(verb)}>
      {verb} the rest…
    </button>
  );
  return (
    <Notice
      tone="warn"
      action={
        <div className="row">
          {decide('Deny')}
          {decide('Approve')}
        </div>
      }
    >
      <strong>{name}</strong> holds {plural(pending_tickets, 'prompt')} for {agent_name}, from a plan of{' '}
      {plural(total_probes, 'probe')}.
    </Notice>
  );
}
