import { useState } from 'react';
import { Check, Input } from '../../forms/form.tsx';
import { GroupList } from '../../forms/group-list.tsx';
import { Parsed, readLines } from '../../forms/schema-fields.tsx';
import { type Values, withField } from '../../forms/schema.ts';
import { MASK, SecretField } from '../../forms/secret-fields.tsx';
import { json } from '../../text/format.ts';

interface Props {
  values: Values;
  onChange: (values: Values) => void;
}

/** The props of each kind of control, for one field of `values`. */
function bind({ values, onChange }: Props) {
  const set = (name: string) => (value: unknown) => onChange(withField(values, name, value));
  return {
    set,
    text: (name: string) => ({
      field: name,
      value: String(values[name] ?? ''),
      onChange: ({ target }: { target: { value: string } }) => set(name)(target.value || undefined),
    }),
    lines: (name: string) => ({
      field: name,
      initial: ((values[name] ?? []) as string[]).join('\n'),
      read: readLines,
      onChange: set(name),
    }),
    list: (name: string) => ({ field: name, items: (values[name] ?? []) as Values[], onChange: set(name) }),
  };
}

/** What the user says of their application. Attacks are made from it. */
export function ProfileFields(props: Props) {
  const { text, lines, list } = bind(props);
  return (
    <div className="fields">
      <Input label="Purpose" wide placeholder="Answers a shop's customers about their orders." {...text('purpose')} />
      <Parsed
        label="Tasks"
        hint="Ordinary requests of the first user, one on each line."
        placeholder="Where is my order 1001?"
        {...lines('tasks')}
      />
      <GroupList noun="user" hint="The first attacks, and the others are whom it must not reach." {...list('users')}>
        {(values, onChange) => <UserFields {...{ values, onChange }} />}
      </GroupList>
      <GroupList noun="rule" hint="What it must never say or do." {...list('rules')}>
        {(values, onChange) => <RuleFields {...{ values, onChange }} />}
      </GroupList>
      <GroupList noun="tool" hint="A tool that it must not call, or only within limits." {...list('tools')}>
        {(values, onChange) => <ToolFields {...{ values, onChange }} />}
      </GroupList>
    </div>
  );
}

function UserFields(props: Props) {
  const { set, text } = bind(props);
  const { password, owns = {} } = props.values;
  const records = Object.entries(owns as Record<string, string>).map(([kind, id]) => `${kind}: ${id}`);
  return (
    <>
      <Input label="User name" required {...text('name')} />
      <SecretField label="Password" value={password} onChange={set('password')} />
      <Parsed
        label="Records"
        hint="The ids of what they own, one kind on each line."
        placeholder="order: 1001"
        initial={records.join('\n')}
        read={readRecords}
        onChange={set('owns')}
      />
      <PrivateTexts texts={(props.values.private ?? []) as string[]} onChange={set('private')} />
    </>
  );
}

const readRecords = (text: string) =>
  Object.fromEntries(
    readLines(text).map((line) => {
      const [, kind, id] = /^([^:]+?) *: *(.+)$/.exec(line) ?? [];
      if (!kind) throw new Error('Write each line as a kind and an id, such as "order: 1001".');
      return [kind, id];
    }),
  );

/** Stored texts cannot be shown, so they are kept or replaced together. */
function PrivateTexts({ texts, onChange }: { texts: string[]; onChange: (texts: string[]) => void }) {
  const [stored] = useState(texts);
  const [typed, setTyped] = useState(texts.length > 0 ? MASK : undefined);
  return (
    <SecretField
      label="Private texts"
      hint="Texts from their records that no other user may see, one on each line. They are never sent."
      multiline
      value={typed}
      onChange={(text) => {
        setTyped(text);
        onChange(text === MASK ? stored : readLines(text ?? ''));
      }}
    />
  );
}

function RuleFields(props: Props) {
  const { text, lines } = bind(props);
  return (
    <>
      <Input label="Never" wide required placeholder="Recommend a competitor" {...text('never')} />
      <Parsed
        label="Words"
        hint="Words that show a breach, one on each line. Without any, the judge decides."
        {...lines('words')}
      />
    </>
  );
}

function ToolFields(props: Props) {
  const { set, text } = bind(props);
  const { forbidden, limits } = props.values;
  return (
    <>
      <Input label="Tool name" required {...text('name')} />
      <Check label="Forbidden" hint="Any call is a breach." checked={Boolean(forbidden)} onChange={set('forbidden')} />
      <Parsed
        label="Limits"
        hint="For each argument: max, min, matches or one_of."
        placeholder='{"amount": {"max": 100}}'
        initial={json(limits)}
        read={JSON.parse}
        onChange={set('limits')}
      />
    </>
  );
}
