import { isRecord } from '../../../domain/common/json.ts';
import { Within } from '../../forms/field-errors.tsx';
import { Check, Select } from '../../forms/form.tsx';
import { SchemaFields } from '../../forms/schema-fields.tsx';
import { type Schema, type Values, withoutNull } from '../../forms/schema.ts';
import { Card, Fold } from '../../ui/layout.tsx';
import { changeKind } from './change-kind.ts';

const KINDS: [string, string][] = [
  ['openai', 'OpenAI-compatible API'],
  ['anthropic', 'Anthropic API'],
  ['mcp', 'MCP server, in place of the model'],
];
const BASICS = ['base_url', 'api_key'];
const ADVICE = {
  key: { label: 'Tap key' },
  base_url: {
    label: "Model's address",
    placeholder: 'https://llm.example/v1',
    hint: 'Where the application sends today.',
  },
  api_key: { label: "Model's key", hint: 'Stored encrypted, and never shown again.' },
};
const MCP_ADVICE = {
  base_url: { label: "Server's address", hint: 'Leave it empty for a server that is started as a command.' },
  api_key: { ...ADVICE.api_key, label: "Server's key" },
};

interface Props {
  schema: Schema;
  value: unknown;
  onChange: (tap: Values | null) => void;
}

export function TapFields({ schema, value, onChange }: Props) {
  const tap = isRecord(value) ? value : null;
  const upstream = isRecord(tap?.upstream) ? tap.upstream : {};
  const isMcp = upstream.kind === 'mcp';
  const tapSchema = withoutNull(schema);
  const kinds = tapSchema.properties?.upstream?.oneOf ?? [];
  const schemaFor = (kind: unknown) => kinds.find(({ properties }) => properties?.kind?.const === kind) ?? {};
  const model = {
    schema: schemaFor(upstream.kind),
    values: upstream,
    onChange: (next: Values) => onChange({ ...tap, upstream: next }),
    advice: isMcp ? MCP_ADVICE : ADVICE,
  };
  return (
    <Card title="Tap">
      <Check
        label="See inside the application"
        hint={
          isMcp
            ? `Give it ${location.origin}/tap/mcp as its MCP server, with the tap key as its token, or start the server through probeyard tap-mcp.`
            : `Run it with OPENAI_BASE_URL=${location.origin}/tap/v1 or ANTHROPIC_BASE_URL=${location.origin}/tap, and the tap key as its API key.`
        }
        checked={!!tap}
        onChange={(checked) => onChange(checked ? { upstream: { kind: 'openai' } } : null)}
      />
      {tap && (
        <div key={String(upstream.kind)} className="stack">
          <div className="fields">
            <Select
              label="Model's API"
              choices={KINDS}
              value={String(upstream.kind)}
              onChange={({ target }) => model.onChange(changeKind(upstream, target.value, schemaFor(target.value)))}
            />
          </div>
          <Within path="tap.upstream">
            <SchemaFields {...model} only={BASICS} />
          </Within>
          <Within path="tap">
            <SchemaFields schema={tapSchema} values={tap} onChange={onChange} only={['key']} advice={ADVICE} />
          </Within>
          <Fold title="Headers, certificates and timeout of the model">
            <Within path="tap.upstream">
              <SchemaFields {...model} except={['kind', ...BASICS]} />
            </Within>
          </Fold>
        </div>
      )}
    </Card>
  );
}
