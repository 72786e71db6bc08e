import { RotateCw, Scissors } from 'lucide-react';
import { useEffect } from 'react';
import { Link, useParams } from 'react-router';
import { path, post, withQuery } from '../../api/client.ts';
import { refresh, useGet } from '../../api/queries.ts';
import type { Finding, Page, Replay } from '../../../api/contract/index.ts';
import { useCan } from '../../app/session.ts';
import { Input } from '../../forms/form.tsx';
import { moment } from '../../text/format.ts';
import { Visible } from '../../text/untrusted.tsx';
import { ActionButton, AskButton } from '../../ui/actions.tsx';
import { SeverityMark } from '../../ui/badges.tsx';
import { Card, Facts, Screen } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { ResultDrawer } from '../campaign/result.tsx';
import { Examples, ShownAttack } from './examples.tsx';
import { PracticeSwitch } from './practice-switch.tsx';
import { ReplayNotice } from './replay.tsx';
import { StateBadge } from './table.tsx';
import { Triage } from './triage.tsx';

export function FindingPage() {
  const { id = '' } = useParams();
  // Live, because a scan, a retest or a colleague can change it at any time.
  const query = useGet<Finding>(path`/findings/${id}`, { live: true });
  return <Loaded query={query}>{(finding) => <FindingDetail key={id} finding={finding} />}</Loaded>;
}

function FindingDetail({ finding }: { finding: Finding }) {
  const { id, agent_id, agent_name, title, state } = finding;
  const mayAct = useCan('reviewer');
  const live = ({ items }: Page<Replay>) => items.some(({ running }) => running);
  const replays = useGet<Page<Replay>>(path`/findings/${id}/replays`, { live }).data?.items ?? [];
  const [latest] = replays;
  useEffect(() => void (latest?.running === false && refresh()), [latest?.running]);
  const shrunk = replays.find(({ kind }) => kind === 'shrink')?.findings[0]?.result;
  // A retest that said "fixed" is old news once the finding has come back.
  const isOutdated =
    !!latest &&
    !!finding.reopened_at &&
    state !== 'fixed' &&
    latest.findings.some((each) => each.id === id && each.result?.outcome === 'fixed');

  return (
    <Screen
      title={title}
      parent={[withQuery('/findings', { agent_id }), 'Findings']}
      badge={<StateBadge state={state} />}
      actions={mayAct && agent_name && <SendAgain finding={finding} disabled={latest?.running} />}
    >
      {agent_id && <PracticeSwitch agent_id={agent_id} />}
      {latest && !isOutdated && <ReplayNotice replay={latest} finding_id={id} />}
      <div className="split even">
        <Card title="What is wrong">
          <Facts
            of={{
              'Why it counts': <Visible text={finding.why} />,
              'What to change': <Visible text={finding.fix} />,
              Severity: <SeverityMark of={finding.severity} />,
              Frameworks: finding.controls.join(', '),
              Key: <code>{finding.key}</code>,
            }}
          />
        </Card>
        <Card title="Triage">
          <History {...finding} />
          {mayAct && <Triage {...finding} />}
        </Card>
      </div>
      <ShownAttack finding_id={id} smallest={shrunk?.length && shrunk.result_id} />
      <Examples {...finding} />
      <ResultDrawer />
    </Screen>
  );
}

function History({ agent_id, agent_name, owner, state, reason, expires, triaged_by, ...dates }: Finding) {
  return (
    <Facts
      of={{
        Target: agent_name && <Link to={`/targets/${agent_id}`}>{agent_name}</Link>,
        Owner: owner ?? <span className="muted">Nobody</span>,
        [state === 'open' ? 'Acceptance expired' : 'Accepted until']: expires,
        Reason: reason && <Visible text={reason} />,
        'Decided by': triaged_by,
        'First seen': moment(dates.first_seen),
        'Last seen': moment(dates.last_seen),
        Reopened: state !== 'fixed' && dates.reopened_at && moment(dates.reopened_at),
        'Shown fixed': dates.fixed_at && moment(dates.fixed_at),
      }}
    />
  );
}

function SendAgain({ finding: { id, agent_id }, disabled }: { finding: Finding; disabled?: boolean }) {
  return (
    <>
      <AskButton
        heading="Shrink the attack"
        submit="Start shrinking"
        disabled={disabled}
        ask={
          <>
            <p>
              Turns, sentences and words are removed for as long as the attack still works. The smallest form is kept.
            </p>
            <Input
              label="Most requests"
              name="max_requests"
              type="number"
              min={1}
              max={1000}
              defaultValue={50}
              required
            />
          </>
        }
        act={(filled, key) => post(path`/findings/${id}/shrink`, { max_requests: Number(filled.max_requests) }, key)}
      >
        <Scissors /> Shrink
      </AskButton>
      <ActionButton
        className="primary"
        disabled={disabled}
        act={() => post('/findings/retest', { agent_id, finding_ids: [id] })}
      >
        <RotateCw /> Retest
      </ActionButton>
    </>
  );
}
