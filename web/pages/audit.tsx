import { usePages } from '../api/queries.ts';
import type { AuditEntry } from '../../api/contract/index.ts';
import { moment } from '../text/format.ts';
import { Code, Excerpt } from '../text/untrusted.tsx';
import { ParamLink, TextFilter, useFilters } from '../ui/filters.tsx';
import { Card, Screen } from '../ui/layout.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, PagedTable } from '../ui/table.tsx';

const COLUMNS: Column<AuditEntry>[] = [
  ['When', ({ created_at }) => <span className="muted">{moment(created_at)}</span>],
  ['Who', ({ actor }) => <ParamLink set={{ actor }}>{actor}</ParamLink>],
  ['Action', ({ action }) => <ParamLink set={{ action }}>{action}</ParamLink>],
  [
    'Subject',
    ({ subject, subject_name }) =>
      (subject ?? subject_name) && (
        <div className="clip subject" title={subject ?? undefined}>
          <ParamLink set={{ subject: subject ?? subject_name ?? '' }}>
            {subject_name ? <Excerpt text={subject_name} /> : <code>{subject}</code>}
          </ParamLink>
        </div>
      ),
  ],
  ['Details', ({ details }) => <EntryDetails details={details} />, 'wide'],
];

export function Audit() {
  const [filter] = useFilters('actor', 'action', 'subject');
  return (
    <Screen title="Audit" about="Who changed what, newest first.">
      <Card>
        <div className="row">
          <TextFilter name="actor" label="Who" />
          <TextFilter name="action" label="Action" />
          <TextFilter name="subject" label="Subject" />
        </div>
        <PagedTable
          label="Audit trail"
          pages={usePages<AuditEntry>('/audit', filter)}
          columns={COLUMNS}
          empty={<Empty title="No entry matches" />}
        />
      </Card>
    </Screen>
  );
}

function EntryDetails({ details }: Pick<AuditEntry, 'details'>) {
  const fields = Object.entries(details)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  if (fields.length === 0) return null;
  return (
    <details>
      <summary className="clip muted">
        <Excerpt text={fields.join(', ')} />
      </summary>
      <Code value={details} />
    </details>
  );
}
