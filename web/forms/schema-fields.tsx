import { useState } from 'react';
import { asRecord, isRecord } from '../../domain/common/json.ts';
import { json, words } from '../text/format.ts';
import { Fold } from '../ui/layout.tsx';
import { Within } from './field-errors.tsx';
import { fileEncoding, FileField } from './file-field.tsx';
import { Check, type Choice, Field, Input, type Labelled, Select } from './form.tsx';
import { Picker, type Pickable } from './picker.tsx';
import { readWordOrJson, type Schema, type Values, withField, withoutNull } from './schema.ts';
import { NamedSecrets, SecretField } from './secret-fields.tsx';

const SECRET = /(api_key|client_secret|passphrase|^key)$/;
const NAMED_SECRETS = ['secret_headers', 'secrets'];
/** A string that may be longer than this is prose or a certificate, and gets several lines. */
const ONE_LINE = 16_000;

/** What a page knows about a field that its schema does not say. */
export type Advice = Record<string, (Partial<Labelled> & { choices?: Pickable[]; placeholder?: string }) | undefined>;

interface Props {
  schema: Schema;
  values: Values;
  onChange: (values: Values) => void;
  only?: string[];
  except?: string[];
  advice?: Advice;
}

/** Fields drawn from the server's own schema, so that a new option needs no change here. The server validates them. */
export function SchemaFields({ schema, values, onChange, only, except = [], advice = {} }: Props) {
  const properties = schema.properties ?? {};
  const fields = (only ?? Object.keys(properties)).flatMap((name) => {
    const property = properties[name];
    return property && !except.includes(name) ? { name, schema: withoutNull(property) } : [];
  });
  const groupsLast = fields.toSorted((a, b) => Number(!!a.schema.properties) - Number(!!b.schema.properties));
  return (
    <div className="fields">
      {groupsLast.map((field) => (
        <SchemaField
          key={field.name}
          {...field}
          advice={advice}
          required={Boolean(only && schema.required?.includes(field.name))}
          value={values[field.name] ?? undefined}
          onChange={(value) => onChange(withField(values, field.name, value))}
        />
      ))}
    </div>
  );
}

interface FieldProps {
  name: string;
  schema: Schema;
  advice: Advice;
  required: boolean;
  value: unknown;
  onChange: (value: unknown) => void;
}

function SchemaField({ name, schema, advice, required, value, onChange }: FieldProps) {
  const { choices, placeholder, ...said } = advice[name] ?? {};
  const labelled = { field: name, label: words(name), hint: schema.description?.replaceAll('`', ''), ...said };
  const fallback = isRecord(schema.default) || schema.default == null ? '' : String(schema.default);

  const encoding = fileEncoding(schema);
  if (encoding) return <FileField {...labelled} encoding={encoding} onChange={onChange} />;
  const multiline = (schema.maxLength ?? 0) > ONE_LINE;
  if (SECRET.test(name)) return <SecretField {...labelled} {...{ value, multiline, onChange }} />;
  if (NAMED_SECRETS.includes(name) && schema.type === 'object') {
    return <NamedSecrets {...labelled} value={value as Record<string, string> | undefined} onChange={onChange} />;
  }
  if (schema.properties) {
    const keep = (values: Values) => onChange(Object.keys(values).length > 0 ? values : undefined);
    return (
      <Fold title={labelled.label}>
        <Within path={name}>
          <SchemaFields schema={schema} values={asRecord(value)} onChange={keep} />
        </Within>
      </Fold>
    );
  }
  if (schema.type === 'boolean' && schema.default !== undefined) {
    return <Check {...labelled} checked={Boolean(value ?? schema.default)} onChange={onChange} />;
  }
  if (schema.type === 'array' && schema.items?.type === 'string') {
    const items = choices ?? schema.items.enum?.map((id) => ({ id: String(id), label: words(String(id)) }));
    const chosen = (value ?? []) as string[];
    const keep = (list: string[]) => onChange(list.length > 0 ? list : undefined);
    if (items) return <Picker {...labelled} items={items} chosen={chosen} onChange={keep} />;
    return (
      <Parsed
        {...labelled}
        placeholder="One on each line"
        initial={chosen.join('\n')}
        read={readLines}
        onChange={onChange}
      />
    );
  }

  const closed = schema.type === 'boolean' ? [true, false] : (choices?.map(({ id }) => id) ?? schema.enum);
  if (closed) {
    const listed = closed.map((item, index): Choice => [String(item), choices?.[index]?.label ?? String(item)]);
    return (
      <Select
        {...labelled}
        choices={[['', fallback ? `Default (${fallback})` : 'Default'], ...listed]}
        value={String(value ?? '')}
        onChange={({ target }) => onChange(closed.find((item) => String(item) === target.value))}
      />
    );
  }
  if (schema.type === 'string' && multiline) {
    return <Parsed {...labelled} initial={String(value ?? '')} read={String} onChange={onChange} />;
  }
  if (schema.type === 'string' || schema.type === 'number' || schema.type === 'integer') {
    const numeric = schema.type !== 'string';
    return (
      <Input
        {...labelled}
        {...(numeric && { type: 'number', step: 'any' })}
        required={required}
        placeholder={placeholder ?? fallback}
        value={String(value ?? '')}
        onChange={({ target }) =>
          onChange(target.value === '' ? undefined : numeric ? Number(target.value) : target.value)
        }
      />
    );
  }
  return (
    <Parsed
      {...labelled}
      placeholder={placeholder ?? (fallback || 'JSON')}
      initial={json(value)}
      read={schema.anyOf ? readWordOrJson : JSON.parse}
      onChange={onChange}
    />
  );
}

export const readLines = (text: string) => text.split('\n').flatMap((line) => line.trim() || []);

interface ParsedProps extends Labelled {
  initial: string;
  placeholder?: string;
  read: (text: string) => unknown;
  onChange: (value: unknown) => void;
}

/** Text that stands for a value. While it cannot be read, its form cannot be sent. */
export function Parsed({ initial, placeholder, read, onChange, ...labelled }: ParsedProps) {
  const [problem, setProblem] = useState('');
  function edit(area: HTMLTextAreaElement) {
    try {
      onChange(area.value.trim() === '' ? undefined : read(area.value));
      area.setCustomValidity('');
    } catch (error) {
      area.setCustomValidity((error as Error).message);
    }
    setProblem(area.validationMessage);
  }
  return (
    <Field {...labelled} hint={problem || labelled.hint} wide>
      {(control) => (
        <textarea
          {...control}
          spellCheck={false}
          placeholder={placeholder}
          defaultValue={initial}
          onChange={({ target }) => edit(target)}
        />
      )}
    </Field>
  );
}
