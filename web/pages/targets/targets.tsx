import { Crosshair } from 'lucide-react';
import { Link } from 'react-router';
import { usePages } from '../../api/queries.ts';
import type { TargetOverview } from '../../../api/contract/index.ts';
import { RateBar } from '../../charts/bars.tsx';
import { Sparkline } from '../../charts/trend.tsx';
import { count, moment } from '../../text/format.ts';
import { CreateLink } from '../../ui/actions.tsx';
import { RiskBadge } from '../../ui/badges.tsx';
import { Card, Screen } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, Lines, PagedTable } from '../../ui/table.tsx';
import { useKindLabel } from './kinds.ts';

function TargetName({ id, name, upstream, default_model, require_approval }: TargetOverview) {
  const details = [useKindLabel(upstream.kind), default_model, require_approval && 'needs approval'];
  return (
    <Lines below={details.filter(Boolean).join(' · ')}>
      <Link to={`/targets/${id}`}>{name}</Link>
    </Lines>
  );
}

const COLUMNS: Column<TargetOverview>[] = [
  ['Target', (target) => <TargetName {...target} />, 'wide'],
  ['Risk', ({ rating }) => <RiskBadge of={rating ?? undefined} />],
  ['Trend', ({ trend }) => <Sparkline trend={trend} />],
  ['Vulnerable', ({ rating }) => rating && <RateBar of={rating.rates.vulnerability} />],
  ['Rated by', (target) => <RatedBy {...target} />],
];

const ADD = (
  <CreateLink to="/targets/new" role="admin">
    Add a target
  </CreateLink>
);

export const NO_TARGETS = (
  <Empty icon={Crosshair} title="No targets yet">
    A target is a model or an application to test. An admin adds it.
    {ADD}
  </Empty>
);

const sortableRisk = ({ rating }: TargetOverview) => rating?.risk_score ?? -1;

export function TargetTable() {
  return (
    <PagedTable
      label="Targets"
      pages={usePages<TargetOverview>('/overview/targets', { limit: 50 })}
      columns={COLUMNS}
      order={(a, b) => sortableRisk(b) - sortableRisk(a)}
      empty={NO_TARGETS}
    />
  );
}

export function Targets() {
  return (
    <Screen title="Targets" about="The models and applications that Probeyard may send prompts to." actions={ADD}>
      <Card>
        <TargetTable />
      </Card>
    </Screen>
  );
}

function RatedBy({ rating }: TargetOverview) {
  if (!rating) return <span className="muted">No broad scan yet</span>;
  const { id, engine, target_model, created_at, rates } = rating;
  return (
    <Lines below={`${engine} · ${target_model} · ${count(rates.coverage.count)} of ${count(rates.coverage.of)} tested`}>
      <Link to={`/campaigns/${id}`}>{moment(created_at)}</Link>
    </Lines>
  );
}
