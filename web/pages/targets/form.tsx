import { useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { isRecord } from '../../../domain/common/json.ts';
import { FormError, patch, path, post } from '../../api/client.ts';
import { useGet, useTargets } from '../../api/queries.ts';
import type { Discovery, Target } from '../../../api/contract/index.ts';
import { Within } from '../../forms/field-errors.tsx';
import { Check, Form, Select } from '../../forms/form.tsx';
import { type Advice, SchemaFields } from '../../forms/schema-fields.tsx';
import { changedFields, type Schema, type Values } from '../../forms/schema.ts';
import { MASK } from '../../forms/secret-fields.tsx';
import { SecretDialog } from '../../ui/dialog.tsx';
import { Card, Fold, Screen } from '../../ui/layout.tsx';
import { Loaded, Notice } from '../../ui/states.tsx';
import { APPLICATION_GROUPS, ApplicationFields } from './application-fields.tsx';
import { changeKind, rememberTyped } from './change-kind.ts';
import { DiscoverTarget } from './discover.tsx';
import { readKinds, useOpenApi } from './kinds.ts';
import { TapFields } from './tap-fields.tsx';
import { ProfileFields } from './profile-fields.tsx';

const BASICS = ['name', 'default_model', 'require_approval', 'canaries'];
const ADVICE: Advice = {
  default_model: { hint: 'Used when a campaign names none.' },
  require_approval: { hint: 'Holds each prompt until a reviewer approves it.' },
  canaries: {
    hint: 'Secrets that you planted in the target. They are not shown again, and a new list replaces the old.',
  },
  sandbox: { hint: 'Its tools and data are not real, so attacks may make its tools act.' },
  capabilities: { label: 'What it takes' },
  headers: { placeholder: '{"X-Tenant": "test"}' },
  secret_headers: { hint: 'Stored encrypted, like the API key.' },
  oauth: { label: 'OAuth client credentials' },
};

/** Only the operator of the server's machine can set these, in a file. */
const OPERATOR_FIELDS = ['command', 'cwd', 'env'];

/** Goes to the saved target's page, after showing its tap's key if that was just generated. */
function useSavedTarget() {
  const navigate = useNavigate();
  const [saved, setSaved] = useState<Target>();
  const open = ({ id }: Target) => void navigate(`/targets/${id}`);
  const onSaved = (target: Target) => (target.tap && target.tap.key !== MASK ? setSaved(target) : open(target));
  const dialog = saved?.tap && <SecretDialog title="Tap key" secret={saved.tap.key} onClose={() => open(saved)} />;
  return [onSaved, dialog] as const;
}

export function NewTarget() {
  const [onSaved, keyDialog] = useSavedTarget();
  const [found, setFound] = useState<Discovery>();
  return (
    <Screen title="Add a target" parent={['/targets', 'Targets']}>
      <div className="narrow">
        <DiscoverTarget found={found} onFound={setFound} />
      </div>
      <TargetForm
        key={JSON.stringify(found?.target)}
        initial={found?.target ?? { upstream: { kind: 'openai' } }}
        submit="Add the target"
        save={async (values, _schema, key) => onSaved(await post<Target>('/agents', values, key))}
      />
      {keyDialog}
    </Screen>
  );
}

export function EditTarget() {
  const { id = '' } = useParams();
  const [onSaved, keyDialog] = useSavedTarget();
  return (
    <Loaded query={useGet<Target>(path`/agents/${id}`)}>
      {(target) => (
        <Screen title="Edit the target" parent={[`/targets/${target.id}`, target.name]}>
          <TargetForm
            key={JSON.stringify(target)}
            initial={target}
            submit="Save"
            save={(values, schema) =>
              patch<Target>(`/agents/${target.id}`, toChange(target, values, schema)).then(onSaved)
            }
          />
          {keyDialog}
        </Screen>
      )}
    </Loaded>
  );
}

/** The server keeps whatever is left out, so an emptied field is sent as its default, and a removed secret as null. */
function toChange(target: Target, values: Values, { properties = {} }: Schema): Values {
  const emptied = (name: string) => (name === 'policy' ? {} : properties[name]?.default);
  const change = Object.fromEntries(changedFields(target, values).map((name) => [name, values[name] ?? emptied(name)]));
  if (values.canary_count === 0 && target.canary_count > 0) change.canaries ??= [];
  delete change.canary_count;
  if (isRecord(change.tap) && isRecord(change.tap.upstream)) {
    const upstream = { api_key: null, secret_headers: null, ...change.tap.upstream };
    change.tap = { key: null, ...change.tap, upstream };
  }
  if (!isRecord(change.upstream)) return change;
  const { tls, oauth } = change.upstream;
  const groups = {
    tls: isRecord(tls) ? { key: null, passphrase: null, ...tls } : undefined,
    oauth: isRecord(oauth) ? { client_secret: null, ...oauth } : undefined,
  };
  return { ...change, upstream: { api_key: null, secret_headers: null, secrets: null, ...change.upstream, ...groups } };
}

const nameKey = (name: string) => name.normalize('NFKC').replace(/\s+/g, ' ').trim().toLowerCase();

interface Props {
  initial: Values;
  submit: string;
  save: (values: Values, schema: Schema, key: string) => Promise<unknown>;
}

function TargetForm({ initial, submit, save }: Props) {
  const [values, setValues] = useState(initial);
  const upstream = values.upstream as Values & { kind: string };
  const setUpstream = (upstream: Values) => setValues({ ...values, upstream });
  const storedCanaries = Number(initial.canary_count ?? 0);
  const [typed, setTyped] = useState<Values>({});
  const others = useTargets().data?.items.filter(({ id }) => id !== initial.id) ?? [];

  /** The API takes a repeated name, and stored targets may have one, so only a name that is new here is checked. */
  function refuseTakenName() {
    const isKept = initial.id && values.name === initial.name;
    if (!isKept && others.some(({ name }) => nameKey(name) === nameKey(String(values.name)))) {
      throw new FormError('name: another target has this name already');
    }
  }

  return (
    <Loaded query={useOpenApi()}>
      {(openApi) => {
        const { schema, kinds } = readKinds(openApi);
        const ofKind = kinds.get(upstream.kind);
        const fields = ofKind?.['x-form'] ?? {};
        const hasMoreFields = Object.keys(ofKind?.properties ?? {}).some((name) => name !== 'kind' && !fields[name]);
        const settings = { schema, values, onChange: setValues, advice: ADVICE };
        const connection = {
          schema: ofKind ?? {},
          values: upstream,
          onChange: setUpstream,
          advice: { ...ADVICE, ...fields },
        };
        function chooseKind(kind: string) {
          const all = rememberTyped(typed, upstream, ofKind);
          setTyped(all);
          setUpstream(changeKind(all, kind, kinds.get(kind)));
        }
        return (
          <div className="narrow">
            <Form
              submit={submit}
              act={async (_filled, key) => {
                refuseTakenName();
                return save(values, schema, key);
              }}
            >
              <Card title="Target">
                <SchemaFields {...settings} only={BASICS} />
                {storedCanaries > 0 && (
                  <Check
                    label={`Remove the stored canaries (${storedCanaries})`}
                    checked={values.canary_count === 0}
                    onChange={(remove) => setValues({ ...values, canary_count: remove ? 0 : storedCanaries })}
                  />
                )}
                <Fold title="Limits, prices and policy">
                  <SchemaFields {...settings} except={[...BASICS, 'upstream', 'profile', 'sandbox', 'tap']} />
                </Fold>
              </Card>
              {upstream.command ? (
                <Notice tone="good">
                  This target runs a command, so its connection is changed in the file that names it.
                </Notice>
              ) : (
                <Card title="Connection">
                  <div className="fields">
                    <Select
                      label="Kind"
                      choices={[...kinds]
                        .filter(([kind]) => kind !== 'command')
                        .map(([kind, { title }]) => [kind, title])}
                      value={upstream.kind}
                      onChange={({ target }) => chooseKind(target.value)}
                    />
                  </div>
                  <Within key={upstream.kind} path="upstream">
                    <SchemaFields {...connection} only={Object.keys(fields)} />
                    <ApplicationFields {...connection} />
                    {hasMoreFields && (
                      <Fold title="Headers, certificates, OAuth and more">
                        <SchemaFields
                          {...connection}
                          except={['kind', ...Object.keys(fields), ...APPLICATION_GROUPS, ...OPERATOR_FIELDS]}
                        />
                      </Fold>
                    )}
                  </Within>
                </Card>
              )}
              <Card title="Profile" about="For an application. Every part is optional, and each unlocks more attacks.">
                <Within path="profile">
                  <ProfileFields
                    values={(values.profile ?? {}) as Values}
                    onChange={(profile) => setValues({ ...values, profile })}
                  />
                </Within>
                <SchemaFields {...settings} only={['sandbox']} />
              </Card>
              <TapFields
                schema={schema.properties?.tap ?? {}}
                value={values.tap}
                onChange={(tap) => setValues({ ...values, tap })}
              />
            </Form>
          </div>
        );
      }}
    </Loaded>
  );
}
