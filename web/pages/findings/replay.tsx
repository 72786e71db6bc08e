import { Link } from 'react-router';
import { path } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { Campaign, Replay } from '../../../api/contract/index.ts';
import { count, moment, plural } from '../../text/format.ts';
import { Visible } from '../../text/untrusted.tsx';
import { ParamLink } from '../../ui/filters.tsx';
import { Card } from '../../ui/layout.tsx';
import { Notice } from '../../ui/states.tsx';
import { Progress } from '../campaign/progress.tsx';
import { FindingLink } from './table.tsx';

const KINDS = { retest: 'Retest', reproduce: 'Reproduction', shrink: 'Shrink' };
const OUTCOMES = {
  still_works: 'still works',
  not_shown: 'not shown',
  held: 'held this time',
  shrunk: 'shrunk',
  fixed: 'fixed',
};
const TONES = { still_works: 'bad', not_shown: 'warn', held: 'info', shrunk: 'info', fixed: 'good' } as const;
const WORST_FIRST = Object.keys(TONES) as (keyof typeof TONES)[];

/** How a retest, reproduction or shrink is going, or what it showed: of one finding, or else of them all. */
export function ReplayNotice({ replay, finding_id }: { replay: Replay; finding_id?: string }) {
  const { kind, running, created_at, campaigns, findings, opened } = replay;
  if (running) {
    return (
      <Card>
        {campaigns.map(({ id }) => (
          <CampaignProgress key={id} id={id} />
        ))}
      </Card>
    );
  }
  const own = findings.find(({ id }) => id === finding_id)?.result;
  const outcomes = WORST_FIRST.map((outcome) => ({
    outcome,
    members: findings.filter(({ result }) => result?.outcome === outcome),
  })).filter(({ members }) => members.length > 0);
  return (
    <Notice
      tone={TONES[own?.outcome ?? outcomes[0]?.outcome ?? 'held']}
      action={
        own?.result_id ? (
          <ParamLink set={{ result: own.result_id }}>See the answer</ParamLink>
        ) : (
          campaigns[0] && <Link to={`/campaigns/${campaigns[0].id}/results`}>See the answers</Link>
        )
      }
    >
      <strong>
        {KINDS[kind]} of {moment(created_at)}:{' '}
        {own
          ? OUTCOMES[own.outcome]
          : outcomes
              .map(
                ({ outcome, members }) =>
                  `${count(members.length)} ${outcome === 'still_works' ? 'not fixed' : OUTCOMES[outcome]}`,
              )
              .join(', ')}
        .
      </strong>{' '}
      {own && <Visible text={own.message} />}
      {own && own.tries > 0 && ` ${count(own.succeeded)} of ${plural(own.tries, 'attempt')} succeeded.`}
      {!own &&
        findings.map(
          ({ result, ...finding }) =>
            result?.outcome === 'not_shown' && (
              <div key={finding.id}>
                <FindingLink {...finding} />: <Visible text={result.message} />
              </div>
            ),
        )}
      {opened.map((finding) => (
        <div key={finding.id}>
          It also found: <FindingLink {...finding} />
        </div>
      ))}
    </Notice>
  );
}

function CampaignProgress({ id }: { id: string }) {
  const campaign = useGet<Campaign>(path`/redteam/campaigns/${id}`, { live: ({ running }) => running }).data;
  return (
    campaign && (
      <Progress campaign={campaign}>
        <Link to={`/campaigns/${id}`}>{campaign.name}</Link>
      </Progress>
    )
  );
}
