import { isRecord } from '../../../domain/common/json.ts';
import { Within } from '../../forms/field-errors.tsx';
import { Check } from '../../forms/form.tsx';
import { type Advice, SchemaFields } from '../../forms/schema-fields.tsx';
import { type Schema, type Values, withField } from '../../forms/schema.ts';

const LOGIN: Advice = {
  url: { label: 'Login URL', placeholder: 'https://app.example.com/login' },
  body: { label: 'Login body', hint: "JSON, with {{user.name}} and {{user.password}} for the profile's users." },
  method: { label: 'Login method' },
  encoding: { label: 'Login encoding' },
  headers: { label: 'Login headers' },
};

const SESSION: Advice = {
  id_path: { hint: "Where a reply has the conversation's id. Send it back as {{session_id}}." },
  id_header: { hint: 'The header that has the id, if it is not in the body.' },
  start: { label: 'A request that opens a conversation' },
};

/** Groups of settings that are switched on as a whole. An empty `session` still means something. */
const GROUPS = {
  login: {
    label: 'Users sign in',
    hint: 'Once each, and again after a 401.',
    advice: LOGIN,
    initial: { body: { username: '{{user.name}}', password: '{{user.password}}' } },
  },
  session: {
    label: 'It remembers conversations',
    hint: 'Each conversation keeps its own cookies and id.',
    advice: SESSION,
    initial: {},
  },
  poll: {
    label: 'It answers later',
    hint: 'The prompt starts a job, which is polled.',
    advice: { url: { label: 'Poll URL', placeholder: 'https://app.example.com/jobs/{{reply.id}}' } },
    initial: {},
  },
};

export const APPLICATION_GROUPS = Object.keys(GROUPS);

interface Props {
  schema: Schema;
  values: Values;
  onChange: (values: Values) => void;
}

/** An application's login, sessions and polling, as far as its kind has them. */
export function ApplicationFields({ schema, values, onChange }: Props) {
  return Object.entries(GROUPS).map(([name, { advice, initial, ...labelled }]) => {
    const [group, value] = [schema.properties?.[name], values[name]];
    const set = (changed: Values | undefined) => onChange(withField(values, name, changed));
    return (
      group && (
        <div key={name} className="stack">
          <Check {...labelled} checked={isRecord(value)} onChange={(on) => set(on ? initial : undefined)} />
          {isRecord(value) && (
            <div className="group">
              <Within path={name}>
                <SchemaFields
                  schema={group}
                  only={Object.keys(group.properties ?? {})}
                  values={value}
                  onChange={set}
                  advice={advice}
                />
              </Within>
            </div>
          )}
        </div>
      )
    );
  });
}
