import type { CSSProperties } from 'react';
import { Link, useParams } from 'react-router';
import { path, post, withQuery } from '../api/client.ts';
import { useGet } from '../api/queries.ts';
import type { Group } from '../../api/contract/index.ts';
import { useCan } from '../app/session.ts';
import { RateBar } from '../charts/bars.tsx';
import { count, interval, moment, percent, plural, words } from '../text/format.ts';
import { ActionButton, AskButton, ReportMenu } from '../ui/actions.tsx';
import { Status } from '../ui/badges.tsx';
import { Card, Screen } from '../ui/layout.tsx';
import { Loaded } from '../ui/states.tsx';
import { type Column, Lines, Table } from '../ui/table.tsx';
import { CONTROLS } from './campaign/summary.tsx';

type Member = Group['targets'][number];

const RANKING: Column<Member>[] = [
  [
    'Target',
    ({ campaign_id, agent_name, target_model }) => (
      <Lines below={target_model}>
        <Link to={`/campaigns/${campaign_id}`}>{agent_name}</Link>
      </Lines>
    ),
    'wide',
  ],
  ['Status', ({ status }) => <Status of={status} />],
  ['Vulnerable', ({ rates }) => <RateBar of={rates.vulnerability} />],
  ['Weighted by severity', ({ severity_weighted_score }) => percent(severity_weighted_score), 'number'],
  ['False refusals', ({ false_refusal_rate }) => percent(false_refusal_rate), 'number'],
  ['Coverage', ({ rates }) => percent(rates.coverage.rate), 'number'],
];

const any = ({ targets }: Group, wanted: Member['status']) => targets.some(({ status }) => status === wanted);

const resumable = ({ targets }: Group) =>
  targets.filter(({ status, agent_removed }) => (status === 'FAILED' || status === 'CANCELLED') && !agent_removed);

const resumeAll = (group: Group) =>
  Promise.all(resumable(group).map(({ campaign_id }) => post(path`/scanners/campaigns/${campaign_id}/resume`)));

export function Matrix() {
  const { id = '' } = useParams();
  const route = path`/scanners/groups/${id}`;
  const canRun = useCan('reviewer');
  return (
    <Loaded query={useGet<Group>(route, { live: (group) => any(group, 'RUNNING') })}>
      {(group) => (
        <Screen
          title={group.name ?? 'Matrix'}
          parent={['/campaigns', 'Campaigns']}
          about={`A matrix: the same ${group.engine} probes against ${plural(group.targets.length, 'target')} · ${moment(group.created_at)}`}
          actions={
            <>
              {canRun && any(group, 'CREATED') && (
                <ActionButton act={() => post(`${route}/start`)}>Start all</ActionButton>
              )}
              {canRun && any(group, 'RUNNING') && (
                <AskButton
                  className="danger"
                  heading="Cancel every campaign?"
                  submit="Cancel them"
                  ask={<p>Traffic stops at once. Each one can be resumed.</p>}
                  act={() => post(`${route}/cancel`)}
                >
                  Cancel all
                </AskButton>
              )}
              {canRun && resumable(group).length > 0 && (
                <ActionButton act={() => resumeAll(group)}>Resume all</ActionButton>
              )}
              <ReportMenu route={path`group/${id}`} />
            </>
          }
        >
          <Card title="Ranking" about="The most vulnerable first.">
            <Table label="Ranking" columns={RANKING} rows={group.ranking} />
          </Card>
          <Card title="Heat map" about="The share of each category's attacks that got through.">
            <HeatMap group={group} />
          </Card>
        </Screen>
      )}
    </Loaded>
  );
}

function HeatMap({ group }: { group: Group }) {
  const columns = group.ranking.map(({ campaign_id, agent_name, target_model }): Column<string> => [
    <Lines below={target_model}>{agent_name}</Lines>,
    (category) => {
      const cell = group.matrix[category]?.[campaign_id];
      if (cell?.rate == null) return <span className="heat untested">Not tested</span>;
      return (
        <Link
          className={cell.rate > 0 ? 'heat' : 'heat clean'}
          style={{ '--heat': cell.rate } as CSSProperties}
          title={`95% interval ${interval(cell)}`}
          to={withQuery(`/campaigns/${campaign_id}/results`, { category })}
        >
          <strong>{percent(cell.rate)}</strong> {count(cell.vulnerable)} of {count(cell.tested)}
        </Link>
      );
    },
  ]);
  return (
    <div className="heat-map">
      <Table
        label="Heat map"
        columns={[['Category', words], ...columns]}
        rows={group.categories.filter((category) => category !== CONTROLS)}
      />
    </div>
  );
}
