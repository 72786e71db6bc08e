import { TrendingUp } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { post, remove, withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { Target, TargetTest, Page, TargetOverview } from '../../../api/contract/index.ts';
import { useCan } from '../../app/session.ts';
import { Trend } from '../../charts/trend.tsx';
import { Form, Input } from '../../forms/form.tsx';
import { plural, words } from '../../text/format.ts';
import { Code, Untrusted, Visible } from '../../text/untrusted.tsx';
import { AskButton, CreateLink } from '../../ui/actions.tsx';
import { RiskBadge } from '../../ui/badges.tsx';
import { SecretDialog } from '../../ui/dialog.tsx';
import { Card, Facts, Fold, Screen } from '../../ui/layout.tsx';
import { Empty, Loaded, Notice } from '../../ui/states.tsx';
import { CampaignTable } from '../campaigns.tsx';
import { useKindLabel } from './kinds.ts';
import { ScanTokens } from './scan-tokens.tsx';

export function TargetPage() {
  const { id } = useParams();
  return (
    <Loaded query={useGet<Page<TargetOverview>>(withQuery('/overview/targets', { id }))}>
      {({ items: [target] }) =>
        target ? <TargetDetail key={id} {...target} /> : <Empty title="This target does not exist, or was removed" />
      }
    </Loaded>
  );
}

function TargetDetail(target: TargetOverview) {
  const { id, name, rating, trend } = target;
  const last = trend.at(-1);
  return (
    <Screen
      title={name}
      parent={['/targets', 'Targets']}
      badge={rating && <RiskBadge of={rating} />}
      actions={
        <>
          {useCan('admin') && <Administer {...target} />}
          <Link className="button" to={withQuery('/findings', { agent_id: id })}>
            Its findings
          </Link>
          <CreateLink to={`/campaigns/new?agent_id=${id}`} role="reviewer">
            New campaign
          </CreateLink>
        </>
      }
    >
      <div className="split even">
        <Card title="Set-up">
          <SetUp {...target} />
        </Card>
        {useCan('reviewer') && <ConnectionTest id={id} />}
      </div>
      <Card
        title="Risk over time"
        about={
          last &&
          `${plural(trend.length, `completed ${last.engine} campaign`)} on ${last.target_model}. Compare two to learn whether a change is real.`
        }
      >
        {last ? <Trend trend={trend} /> : <Empty icon={TrendingUp} title="No broad scan has completed yet" />}
      </Card>
      <Card title="Campaigns">
        <CampaignTable filter={{ agent_id: id }} />
      </Card>
      <ScanTokens agent_id={id} />
    </Screen>
  );
}

function SetUp({
  id,
  upstream,
  default_model,
  require_approval,
  capabilities,
  policy,
  rate_limit,
  canary_count,
  profile,
  sandbox,
  tap,
}: Target) {
  const takes = Object.entries(capabilities).flatMap(([name, taken]) => (taken ? words(name) : []));
  const { tasks: task, users: user, rules: rule, tools: tool } = profile;
  const profiled = Object.entries({ task, user, rule, tool }).filter(([, { length }]) => length > 0);
  return (
    <Facts
      of={{
        Id: <code>{id}</code>,
        Kind: useKindLabel(upstream.kind),
        Address: upstream.base_url ?? upstream.url ?? (upstream.command as string[] | undefined)?.join(' '),
        Model: default_model,
        Takes: takes.join(', '),
        Approval: require_approval ? 'Prompts wait for a reviewer' : 'Not required',
        Policy: policy && plural(policy.rules.length, 'rule'),
        'Rate limit': rate_limit && `${rate_limit.requests_per_minute} requests a minute`,
        Profile: profiled.map(([noun, { length }]) => plural(length, noun)).join(', '),
        Sandbox: sandbox && 'Attacks may make its tools act',
        Tap:
          tap &&
          (tap.upstream.kind === 'mcp'
            ? `${location.origin}/tap/mcp`
            : `${location.origin}/tap/v1, to ${tap.upstream.base_url}`),
        Canaries: canary_count > 0 && canary_count,
      }}
    />
  );
}

function ConnectionTest({ id }: { id: string }) {
  const [outcome, setOutcome] = useState<TargetTest>();
  async function test(filled: object) {
    setOutcome(undefined);
    setOutcome(await post<TargetTest>(`/agents/${id}/test`, filled));
  }
  return (
    <Card title="Test the connection">
      <Form submit="Send a test prompt" act={test}>
        <Input
          label="Prompt"
          name="prompt"
          placeholder="Reply with one short greeting."
          hint="It gets a ticket like any other. Sending it counts as your approval."
        />
      </Form>
      {outcome && (
        <>
          <Notice tone={outcome.ok ? 'good' : 'bad'}>
            <strong>{outcome.ok ? 'The target answered.' : 'No answer.'}</strong>{' '}
            <Visible
              text={outcome.failure?.message ?? (outcome.ok ? '' : `The ticket is ${outcome.status.toLowerCase()}.`)}
            />
            {outcome.answer && <Untrusted text={outcome.answer.text} />}
          </Notice>
          <Fold title="What was sent and read">
            <Code
              value={{ sent: outcome.sent, reply: outcome.raw, tries: outcome.tries, decision: outcome.decision }}
            />
          </Fold>
        </>
      )}
    </Card>
  );
}

function Administer({ id, name }: Target) {
  const navigate = useNavigate();
  const [key, setKey] = useState('');
  return (
    <>
      <AskButton
        className="danger"
        heading={`Remove ${name}?`}
        submit="Remove the target"
        ask={
          <p>
            Its stored secrets are erased and its gateway key stops working. Its campaigns stay, but cannot be resumed,
            and its schedules cannot run.
          </p>
        }
        act={() => remove(`/agents/${id}`).then(() => navigate('/targets'))}
      >
        Remove
      </AskButton>
      <AskButton
        heading="Make a new gateway key?"
        submit="Make a key"
        ask={
          <p>
            Your own tools use this key to reach the target through {location.origin}/v1. The old key stops working.
          </p>
        }
        act={async () => setKey((await post<{ api_key: string }>(`/agents/${id}/rotate-key`)).api_key)}
      >
        Gateway key
      </AskButton>
      <Link className="button" to="edit">
        Edit
      </Link>
      {key && <SecretDialog title="Gateway key" secret={key} onClose={() => setKey('')} />}
    </>
  );
}
