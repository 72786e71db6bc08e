import { useState } from 'react';
import { Navigate, Outlet } from 'react-router';
import { patch } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import { useCan } from '../../app/session.ts';
import { Within } from '../../forms/field-errors.tsx';
import { Form } from '../../forms/form.tsx';
import { type Advice, SchemaFields } from '../../forms/schema-fields.tsx';
import { mergePatch, type Schema, type Values, withField } from '../../forms/schema.ts';
import { Card, Screen, Tabs } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { CheckJudge } from './judge-check.tsx';
import { RetentionEffect } from './retention.tsx';
import { SsoFields } from './sso.tsx';

const JUDGE = ['enable_llm_judge', 'judge_base_url', 'judge_model', 'judge_api_key'];
const ADVICE: Advice = {
  public_url: { hint: 'Where engines reach the gateway. Without it, each worker serves its own.' },
  retention_days: { placeholder: 'Keep everything', hint: 'Campaigns that ended longer ago are deleted.' },
  judge_base_url: { placeholder: 'http://localhost:11434/v1' },
};

export function Settings() {
  const forAdmins: [string, string][] = [
    ['.', 'General'],
    ['users', 'Users'],
    ['webhooks', 'Webhooks'],
  ];
  return (
    <Screen title="Settings">
      <Tabs tabs={[...(useCan('admin') ? forAdmins : []), ['account', 'Account'], ['tokens', 'API tokens']]} />
      <Outlet />
    </Screen>
  );
}

export function General() {
  return useCan('admin') ? <StoredSettings /> : <Navigate to="account" replace />;
}

function StoredSettings() {
  const [schema, settings] = [useGet<Schema>('/settings/schema', { fixed: true }), useGet<Values>('/settings')];
  return (
    <Loaded query={schema}>
      {(schema) => <Loaded query={settings}>{(stored) => <SettingsForm schema={schema} stored={stored} />}</Loaded>}
    </Loaded>
  );
}

/** Sends only what was edited, so that it does not undo another admin's change. */
function SettingsForm({ schema, stored }: { schema: Schema; stored: Values }) {
  const [edit, setEdit] = useState<{ from: Values; to: Values }>();
  const values = edit?.to ?? stored;
  const onChange = (to: Values) => setEdit({ from: edit?.from ?? stored, to });
  const fields = { schema, values, onChange, advice: ADVICE };
  const engines = schema.properties?.integrations ?? {};
  async function save() {
    const saved = await patch<Values>('/settings', edit ? mergePatch(edit.from, edit.to) : {});
    setEdit({ from: saved, to: saved });
  }
  return (
    <div className="narrow">
      <Form submit="Save the settings" done="Saved." act={save}>
        <Card title="Server">
          <SchemaFields {...fields} except={[...JUDGE, 'sso', 'integrations']} />
          <RetentionEffect days={values.retention_days} />
        </Card>
        <Card
          title="LLM judge"
          about="A model that reads the answers which the grader cannot decide. It sees those prompts and answers."
        >
          <SchemaFields {...fields} only={JUDGE} />
          <CheckJudge
            key={JSON.stringify(JUDGE.map((name) => stored[name]))}
            unsaved={!!edit && JUDGE.some((name) => edit.from[name] !== edit.to[name])}
          />
        </Card>
        <SsoFields
          schema={schema.properties?.sso ?? {}}
          value={values.sso}
          onChange={(sso) => onChange(withField(values, 'sso', sso))}
        />
        <Card title="Engines">
          <Within path="integrations">
            {' '}
            <SchemaFields
              schema={engines}
              values={values.integrations as Values}
              onChange={(integrations) => onChange({ ...values, integrations })}
              advice={Object.fromEntries(Object.keys(engines.properties ?? {}).map((label) => [label, { label }]))}
            />
          </Within>
        </Card>
      </Form>
    </div>
  );
}
