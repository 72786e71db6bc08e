import { Link } from 'react-router';
import type { Finding } from '../../../api/contract/index.ts';
import { count, moment, words } from '../../text/format.ts';
import { Visible } from '../../text/untrusted.tsx';
import { Badge, SeverityMark, type Tone } from '../../ui/badges.tsx';
import { type Column, Lines } from '../../ui/table.tsx';

export const STATE_TONES: Record<Finding['state'], Tone> = {
  open: 'bad',
  accepted: 'warn',
  false_positive: 'plain',
  fixed: 'good',
};

export const StateBadge = ({ state }: Pick<Finding, 'state'>) => (
  <Badge tone={STATE_TONES[state]}>{words(state)}</Badge>
);

export const FindingLink = ({ id, title }: Pick<Finding, 'id' | 'title'>) => (
  <Link to={`/findings/${id}`}>
    <Visible text={title} />
  </Link>
);

export const FINDING_COLUMNS: Column<Finding>[] = [
  [
    'Finding',
    (finding) => (
      <Lines below={`${finding.agent_name ?? 'From a file'} · ${finding.why}`}>
        <FindingLink {...finding} />
      </Lines>
    ),
    'wide',
  ],
  ['Severity', ({ severity }) => <SeverityMark of={severity} />],
  ['State', ({ state }) => <StateBadge state={state} />],
  ['Owner', ({ owner }) => owner ?? <span className="muted">Nobody</span>],
  ['Examples', ({ examples }) => count(examples), 'number'],
  ['Last seen', ({ last_seen }) => <span className="muted">{moment(last_seen)}</span>],
];
