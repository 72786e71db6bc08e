import { CircleCheck, Radar } from 'lucide-react';
import { Link } from 'react-router';
import { post, withQuery } from '../api/client.ts';
import { useActivity, useGet } from '../api/queries.ts';
import type { Activity, Page, Schedule, CampaignOverview } from '../../api/contract/index.ts';
import { useCan } from '../app/session.ts';
import { count, moment, plural } from '../text/format.ts';
import { AskButton, CreateLink } from '../ui/actions.tsx';
import { Card, Screen } from '../ui/layout.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { Table } from '../ui/table.tsx';
import { Progress } from './campaign/progress.tsx';
import { CAMPAIGN_COLUMNS, NO_CAMPAIGNS } from './campaigns.tsx';
import { OpenFindings } from './findings/findings.tsx';
import { FailingSchedules } from './schedules/failing.tsx';
import { TargetTable } from './targets/targets.tsx';

export function Overview() {
  const activity = useActivity();
  const recent = useGet<Page<CampaignOverview>>('/overview/campaigns?limit=5&status=COMPLETED,FAILED,CANCELLED');
  return (
    <Screen
      title="Overview"
      about="How your models and applications hold up under attack."
      actions={
        <CreateLink to="/campaigns/new" role="reviewer">
          New campaign
        </CreateLink>
      }
    >
      <FailingSchedules />
      <Regressions />
      <OpenFindings />
      <div className="split">
        <Card title="Running now">
          <Loaded query={activity}>{(now) => <Running {...now} />}</Loaded>
        </Card>
        <Card title="Waiting for a reviewer">
          <Loaded query={activity}>{(now) => <Waiting {...now} />}</Loaded>
        </Card>
      </div>
      <Card
        title="Risk by target"
        about="From each target's riskiest campaign that no later one has replaced. Scores run from 0 to 10."
      >
        <TargetTable />
      </Card>
      <Card title="Recently ended" actions={<Link to="/campaigns">All campaigns</Link>}>
        <Loaded query={recent}>
          {({ items }) =>
            items.length > 0 ? <Table label="Campaigns" columns={CAMPAIGN_COLUMNS} rows={items} /> : NO_CAMPAIGNS
          }
        </Loaded>
      </Card>
    </Screen>
  );
}

/** The schedules that are worse than their baseline, or may be. */
function Regressions() {
  const schedules = useGet<Page<Schedule>>('/schedules?limit=1000', { live: true }).data?.items ?? [];
  const mayAccept = useCan('reviewer');
  return schedules.map(({ id, name, alert }) => {
    if (!alert) return null;
    const { campaign_id, created_at, comparison, baseline_deleted } = alert;
    const { baseline_id, regressed, fixed } = comparison;
    return (
      <Notice
        key={id}
        tone={regressed ? 'bad' : 'warn'}
        action={
          <div className="row">
            <Link
              className="button"
              to={baseline_deleted ? `/campaigns/${campaign_id}` : withQuery('/compare', { campaign_id, baseline_id })}
            >
              {baseline_deleted ? 'Open the run' : 'See what changed'}
            </Link>
            {mayAccept && (
              <AskButton
                heading={`Accept this run of ${name}?`}
                submit="Make it the baseline"
                ask={<p>Later runs are compared with it, so its findings raise no more alerts.</p>}
                act={() => post(`/schedules/${id}/accept`, { campaign_id })}
              >
                Accept
              </AskButton>
            )}
          </div>
        }
      >
        <strong>
          {name} {regressed ? 'got worse' : 'may have got worse'}.
        </strong>{' '}
        Its run of {moment(created_at)} has {plural(comparison.new, 'new finding')}, and {count(fixed)} fixed.
        {!regressed && ' The new ones could not be sent again.'}
      </Notice>
    );
  });
}

function Running({ running, running_campaigns }: Activity) {
  if (running.length === 0) return <Empty icon={Radar} title="Nothing is running" />;
  return (
    <>
      {running.slice(0, 4).map((campaign) => (
        <Progress key={campaign.id} campaign={campaign}>
          <Link to={`/campaigns/${campaign.id}`}>{campaign.name}</Link>
        </Progress>
      ))}
      {running_campaigns > 4 && (
        <Link to="/campaigns?status=RUNNING">All {count(running_campaigns)} that are running</Link>
      )}
    </>
  );
}

function Waiting({ pending_tickets }: Activity) {
  if (pending_tickets === 0) return <Empty icon={CircleCheck} title="The queue is empty" />;
  return (
    <div className="heading">
      <div className="stat grow">
        <strong>{plural(pending_tickets, 'prompt')}</strong>
        <small>Held, and not sent yet.</small>
      </div>
      <Link className="button" to="/review">
        Open the queue
      </Link>
    </div>
  );
}
