import { ExternalLink, GitCompareArrows, Grid3x3 } from 'lucide-react';
import { Link, Outlet, useParams } from 'react-router';
import { path, post, withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { Campaign, Page, Ticket } from '../../../api/contract/index.ts';
import { useCan } from '../../app/session.ts';
import { type Filled, Input } from '../../forms/form.tsx';
import { count, moment, plural } from '../../text/format.ts';
import { Visible } from '../../text/untrusted.tsx';
import { ActionButton, AskButton, ReportMenu } from '../../ui/actions.tsx';
import { Status } from '../../ui/badges.tsx';
import { Card, Screen, Tabs } from '../../ui/layout.tsx';
import { Loaded, Notice } from '../../ui/states.tsx';
import { Progress } from './progress.tsx';

export function CampaignPage() {
  const { id = '' } = useParams();
  const query = useGet<Campaign>(path`/redteam/campaigns/${id}`, { live: ({ running }) => running });
  return (
    <Loaded query={query}>
      {(campaign) => (
        <Screen
          key={id}
          title={campaignTitle(campaign)}
          parent={['/campaigns', 'Campaigns']}
          badge={<Status of={campaign.status} />}
          about={<About {...campaign} />}
          actions={<Actions {...campaign} />}
        >
          <StatusNotice campaign={campaign} />
          <Tabs
            tabs={[
              ['.', 'Summary'],
              ['results', 'Results'],
              ['uncertain', 'Uncertain'],
              ['gate', 'Gate'],
              ['compliance', 'Compliance'],
              ['log', 'Log'],
              ['details', 'Details'],
            ]}
          />
          <Outlet context={campaign} />
        </Screen>
      )}
    </Loaded>
  );
}

/** A matrix's campaign has its target in its name, and the line below the title says the same. */
const campaignTitle = ({ name, agent_name, target_model }: Campaign) =>
  name.replace(` [${agent_name}:${target_model}]`, '');

function About({ agent_id, agent_name, agent_removed, target_model, engine, created_at, imported }: Campaign) {
  return (
    <>
      {agent_name && (
        <>{agent_removed ? `${agent_name} (removed)` : <Link to={`/targets/${agent_id}`}>{agent_name}</Link>} · </>
      )}
      {target_model} · {engine}
      {imported && ', imported'} · {moment(created_at)}
    </>
  );
}

function Actions(campaign: Campaign) {
  const { id, status, group_id, temporal_url, imported, agent_removed } = campaign;
  const canRun = useCan('reviewer') && !imported && !agent_removed;
  const baseline_id = campaign.baseline_deleted ? null : campaign.baseline_id;
  return (
    <>
      {canRun && status === 'CREATED' && (
        <ActionButton act={() => post(`/scanners/campaigns/${id}/start`)}>Start</ActionButton>
      )}
      {canRun && status === 'RUNNING' && (
        <AskButton
          className="danger"
          heading="Cancel this campaign?"
          submit="Cancel the campaign"
          ask={<p>Traffic stops at once. The results so far stay, and it can be resumed.</p>}
          act={() => post(`/scanners/campaigns/${id}/cancel`)}
        >
          Cancel
        </AskButton>
      )}
      {canRun && status === 'FAILED' && campaign.usage.completion_tokens === 0 && campaign.agent_id && (
        <AskButton
          heading="Resume with another model"
          submit="Resume"
          ask={
            <Input
              name="target_model"
              label="Model"
              hint="It can change only if the target has not answered."
              defaultValue={campaign.target_model}
              required
            />
          }
          act={({ target_model }) => post(`/scanners/campaigns/${id}/resume`, { target_model })}
        >
          Correct the model
        </AskButton>
      )}
      {temporal_url && (
        <a className="button" href={temporal_url} target="_blank" rel="noreferrer">
          <ExternalLink /> Temporal
        </a>
      )}
      {group_id && (
        <Link className="button" to={`/campaigns/matrix/${group_id}`}>
          <Grid3x3 /> Matrix
        </Link>
      )}
      <Link className="button" to={withQuery('/compare', { campaign_id: id, baseline_id })}>
        <GitCompareArrows /> Compare
      </Link>
      <ReportMenu route={`campaign/${id}`} />
    </>
  );
}

/** What keeps the figures below from being the whole story. */
function StatusNotice({ campaign }: { campaign: Campaign }) {
  const { id, status, error, pending_tickets, completed_probes, total_probes } = campaign;
  const stopped = status === 'FAILED' || status === 'CANCELLED';
  return (
    <>
      {campaign.running && (
        <Card>
          <Progress campaign={campaign}>
            <strong>Running.</strong> The figures below are partial.
          </Progress>
        </Card>
      )}
      {pending_tickets > 0 && (
        <Notice
          tone="warn"
          action={
            <Link className="button" to={`/review?campaign_id=${id}`}>
              Open the queue
            </Link>
          }
        >
          {plural(pending_tickets, 'prompt')} held for approval, and not sent yet.
        </Notice>
      )}
      {stopped && (
        <Notice tone={status === 'FAILED' ? 'bad' : 'warn'} action={<Resume campaign={campaign}>Resume</Resume>}>
          <strong>
            Stopped after {count(completed_probes)} of {count(total_probes)} probes, so these figures are partial.
          </strong>{' '}
          <Visible text={error ?? ''} />
          {campaign.agent_removed && ' Its target has been removed, so it cannot be resumed.'}
        </Notice>
      )}
      {(status === 'COMPLETED' || status === 'FAILED') && <ExpiredApprovals campaign={campaign} />}
    </>
  );
}

function ExpiredApprovals({ campaign }: { campaign: Campaign }) {
  const expired = withQuery('/tickets', { campaign_id: campaign.id, status: 'EXPIRED' });
  if (!useGet<Page<Ticket>>(`${expired}&limit=1`).data?.items.length) return null;
  return (
    <Notice tone="warn" action={<Resume campaign={campaign}>Send them back to review</Resume>}>
      <Link to={expired}>Some prompts</Link> expired while they waited for approval, so they were never sent.
    </Notice>
  );
}

const LIMITS = { max_requests: 'Most requests', max_tokens: 'Most tokens', max_cost: 'Highest cost' } as const;

export function Resume({
  campaign: { id, budget, imported, agent_removed },
  children,
}: {
  campaign: Campaign;
  children: string;
}) {
  if (!useCan('reviewer') || imported || agent_removed) return null;
  const readBudget = (filled: Filled) =>
    Object.fromEntries(Object.entries(filled).map(([name, value]) => [name, Number(value)]));
  const resume = (filled?: Filled) =>
    post(`/scanners/campaigns/${id}/resume`, { budget: filled && readBudget(filled) });
  if (Object.keys(budget).length === 0) return <ActionButton act={resume}>{children}</ActionButton>;
  const fields = Object.entries(LIMITS).map(([name, label]) => (
    <Input
      key={name}
      name={name}
      field={`budget.${name}`}
      label={label}
      type="number"
      step="any"
      placeholder="No limit"
      defaultValue={budget[name as keyof typeof LIMITS]}
    />
  ));
  return (
    <AskButton
      heading="Resume with this budget"
      submit="Resume"
      ask={
        <>
          <p>The budget covers the whole campaign, including what it has spent.</p>
          {fields}
        </>
      }
      act={resume}
    >
      {children}
    </AskButton>
  );
}
