import { Link, type RouteObject, useRouteError } from 'react-router';
import type { Role } from '../../api/contract/index.ts';
import { Audit } from '../pages/audit.tsx';
import { CampaignPage } from '../pages/campaign/campaign.tsx';
import { Compliance } from '../pages/campaign/compliance.tsx';
import { Details } from '../pages/campaign/details.tsx';
import { GateTab } from '../pages/campaign/gate.tsx';
import { Log } from '../pages/campaign/log.tsx';
import { Uncertain } from '../pages/campaign/uncertain.tsx';
import { Results } from '../pages/campaign/results.tsx';
import { SummaryTab } from '../pages/campaign/summary.tsx';
import { Campaigns } from '../pages/campaigns.tsx';
import { Compare } from '../pages/compare.tsx';
import { FindingPage } from '../pages/findings/finding.tsx';
import { Findings } from '../pages/findings/findings.tsx';
import { Matrix } from '../pages/matrix.tsx';
import { Overview } from '../pages/overview.tsx';
import { Probes } from '../pages/probes/probes.tsx';
import { NewScan } from '../pages/scan/new-scan.tsx';
import { EditSchedule, NewSchedule } from '../pages/schedules/form.tsx';
import { Schedules } from '../pages/schedules/schedules.tsx';
import { Account } from '../pages/settings/account.tsx';
import { General, Settings } from '../pages/settings/settings.tsx';
import { Tokens } from '../pages/settings/tokens.tsx';
import { Users } from '../pages/settings/users.tsx';
import { Webhooks } from '../pages/settings/webhooks.tsx';
import { EditTarget, NewTarget } from '../pages/targets/form.tsx';
import { TargetPage } from '../pages/targets/target.tsx';
import { Targets } from '../pages/targets/targets.tsx';
import { Review } from '../pages/tickets/review.tsx';
import { Tickets } from '../pages/tickets/tickets.tsx';
import { Empty } from '../ui/states.tsx';
import { NeedsRole } from './needs-role.tsx';
import { Shell } from './shell.tsx';

const forRole = (role: Role, children: RouteObject[]): RouteObject => ({
  element: <NeedsRole role={role} />,
  children,
});

const PAGES: RouteObject[] = [
  { index: true, Component: Overview },
  { path: 'findings', Component: Findings },
  { path: 'findings/:id', Component: FindingPage },
  { path: 'targets', Component: Targets },
  { path: 'targets/:id', Component: TargetPage },
  { path: 'probes', Component: Probes },
  { path: 'campaigns', Component: Campaigns },
  { path: 'campaigns/matrix/:id', Component: Matrix },
  {
    path: 'campaigns/:id',
    Component: CampaignPage,
    children: [
      { index: true, Component: SummaryTab },
      { path: 'results', Component: Results },
      { path: 'uncertain', Component: Uncertain },
      { path: 'gate', Component: GateTab },
      { path: 'compliance', Component: Compliance },
      { path: 'log', Component: Log },
      { path: 'details', Component: Details },
    ],
  },
  { path: 'review', Component: Review },
  { path: 'tickets', Component: Tickets },
  { path: 'compare', Component: Compare },
  { path: 'schedules', Component: Schedules },
  { path: 'audit', Component: Audit },
  {
    path: 'settings',
    Component: Settings,
    children: [
      { index: true, Component: General },
      forRole('admin', [
        { path: 'users', Component: Users },
        { path: 'webhooks', Component: Webhooks },
      ]),
      { path: 'account', Component: Account },
      { path: 'tokens', Component: Tokens },
    ],
  },
  forRole('admin', [
    { path: 'targets/new', Component: NewTarget },
    { path: 'targets/:id/edit', Component: EditTarget },
  ]),
  forRole('reviewer', [
    { path: 'campaigns/new', Component: NewScan },
    { path: 'schedules/new', Component: NewSchedule },
    { path: 'schedules/:id', Component: EditSchedule },
  ]),
  { path: '*', Component: NotFound },
];

export const ROUTES: RouteObject[] = [{ Component: Shell, children: [{ ErrorBoundary: Crashed, children: PAGES }] }];

function NotFound() {
  return (
    <Empty title="There is no such page">
      <Link to="/">Go to the overview</Link>
    </Empty>
  );
}

function Crashed() {
  return <Empty title="This page could not be drawn">{String(useRouteError())}</Empty>;
}
