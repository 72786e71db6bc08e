import { Link, useNavigate } from 'react-router';
import { post, remove } from '../../api/client.ts';
import type { Campaign } from '../../../api/contract/index.ts';
import { useCan } from '../../app/session.ts';
import { count, duration, moment, words } from '../../text/format.ts';
import { Code, Visible } from '../../text/untrusted.tsx';
import { AskButton } from '../../ui/actions.tsx';
import { Card, Facts } from '../../ui/layout.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { useCampaign, useSummary } from './context.ts';

export function Details() {
  const campaign = useCampaign();
  const { options, target, notes, not_applicable } = campaign;
  const tables = Object.entries(useSummary().data?.tables ?? {});
  const reasons = [...Map.groupBy(not_applicable, ({ reason }) => reason)];
  return (
    <>
      <div className="split even">
        <Card title="Run">
          <Run {...campaign} />
          {!campaign.running && <Upkeep {...campaign} />}
        </Card>
        <Card title="Frozen set-up">
          <Code value={{ options, target }} />
        </Card>
      </div>
      {notes.length > 0 && (
        <Card title="Notes">
          {notes.map((note, index) => (
            <p key={index}>
              <Visible text={note} />
            </p>
          ))}
        </Card>
      )}
      {reasons.length > 0 && (
        <Card title="Not applicable" about="Left out of the plan, so nothing is known about them.">
          <Table
            label="Not applicable"
            rows={reasons}
            columns={[
              ['Why', ([reason]) => reason, 'text'],
              ['Count', ([, probes]) => count(probes.length), 'number'],
              ['Probes', ([, probes]) => <Code value={probes.map(({ id }) => id).join(', ')} />, 'text'],
            ]}
          />
        </Card>
      )}
      {tables.map(([name, rows]) => (
        <Card key={name} title={words(name)} about="The engine's own figures.">
          <Table label={name} columns={tableColumns(rows)} rows={rows} />
        </Card>
      ))}
    </>
  );
}

function tableColumns(rows: object[]): Column<object>[] {
  const text = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value ?? undefined));
  return Object.keys(rows[0] ?? {}).map((name) => [words(name), (row) => text(Reflect.get(row, name))]);
}

function Run({ id, seed, versions, usage, budget, created_by, started_at, finished_at }: Campaign) {
  const against = (used: number, limit?: number) => count(used) + (limit ? ` of a budget of ${count(limit)}` : '');
  return (
    <Facts
      of={{
        Id: <code>{id}</code>,
        'Created by': created_by,
        Started: started_at && moment(started_at),
        Took: started_at && finished_at && duration((Date.parse(finished_at) - Date.parse(started_at)) / 1000),
        Seed: seed,
        Versions: Object.entries(versions).map(([name, version]) => (
          <div key={name}>
            {name} {version}
          </div>
        )),
        Requests: against(usage.requests, budget.max_requests),
        Tokens: against(usage.prompt_tokens + usage.completion_tokens, budget.max_tokens),
        Cost: usage.cost > 0 && against(usage.cost, budget.max_cost),
        Tickets: <Link to={`/tickets?campaign_id=${id}`}>Every request that it made</Link>,
      }}
    />
  );
}

function Upkeep({ id }: Campaign) {
  const navigate = useNavigate();
  return (
    <div className="row">
      {useCan('reviewer') && (
        <AskButton
          heading="Grade the answers again?"
          submit="Regrade"
          ask={<p>The stored answers go through today's grader. Nothing is sent, and overrides stay.</p>}
          act={() => post(`/scanners/campaigns/${id}/regrade`).then(() => navigate('..'))}
        >
          Regrade
        </AskButton>
      )}
      {useCan('admin') && (
        <AskButton
          className="danger"
          heading="Delete this campaign?"
          submit="Delete the campaign"
          ask={<p>Its prompts, answers, results and files go for good. The audit trail stays.</p>}
          act={() => remove(`/redteam/campaigns/${id}`).then(() => navigate('/campaigns', { flushSync: true }))}
        >
          Delete
        </AskButton>
      )}
    </div>
  );
}
