import { isRecord } from '../../../domain/common/json.ts';
import { Within } from '../../forms/field-errors.tsx';
import { Check } from '../../forms/form.tsx';
import { type Advice, SchemaFields } from '../../forms/schema-fields.tsx';
import type { Schema, Values } from '../../forms/schema.ts';
import { Card } from '../../ui/layout.tsx';

const ADVICE: Advice = {
  issuer_url: { placeholder: 'https://login.example.com' },
  client_id: { label: 'Client ID' },
};

interface Props {
  schema: Schema;
  value: unknown;
  onChange: (sso: Values | undefined) => void;
}

export function SsoFields({ schema, value, onChange }: Props) {
  return (
    <Card
      title="Single sign-on"
      about="People sign in through your OpenID Connect provider, and their groups decide their role."
    >
      <Check
        label="Offer single sign-on"
        checked={isRecord(value)}
        onChange={(on) => onChange(on ? { dashboard_url: location.origin } : undefined)}
      />
      {isRecord(value) && (
        <Within path="sso">
          <p>
            Register this redirect address with the provider:{' '}
            <code>{String(value.dashboard_url ?? '').replace(/\/+$/, '')}/api/sso/callback</code>
          </p>
          <SchemaFields
            {...{ schema, onChange }}
            values={value}
            only={Object.keys(schema.properties ?? {})}
            advice={ADVICE}
          />
        </Within>
      )}
    </Card>
  );
}
