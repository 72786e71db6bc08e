import { FileText } from 'lucide-react';
import { Link } from 'react-router';
import type { Corpus } from '../../../api/contract/index.ts';
import { path, remove, withQuery } from '../../api/client.ts';
import { usePages } from '../../api/queries.ts';
import { useCan } from '../../app/session.ts';
import { count, moment } from '../../text/format.ts';
import { AskButton } from '../../ui/actions.tsx';
import { Card, Screen } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, PagedTable } from '../../ui/table.tsx';
import { UploadProbes } from './upload.tsx';

const COLUMNS: Column<Corpus>[] = [
  ['Corpus', ({ name }) => <div className="clip">{name}</div>, 'wide'],
  ['Probes', ({ probe_count }) => count(probe_count), 'number'],
  ['Stored', ({ created_at }) => <span className="muted">{moment(created_at)}</span>],
];

const ACTIONS: Column<Corpus> = [
  'Actions',
  ({ id, name, built_in }) => (
    <div className="row">
      <Link className="button" to={withQuery('/campaigns/new', { corpus_id: built_in ? null : id })}>
        New campaign
      </Link>
      {!built_in && (
        <AskButton
          className="danger"
          heading={`Remove ${name}?`}
          submit="Remove the corpus"
          ask={<p>No new campaign can send these probes. Those that did keep their results, and can be resumed.</p>}
          act={() => remove(path`/corpora/${id}`)}
        >
          Remove
        </AskButton>
      )}
    </div>
  ),
];

export function Probes() {
  return (
    <Screen
      title="Probes"
      about="The sets of probes that a campaign can send. Newest first."
      actions={<UploadProbes />}
    >
      <Card>
        <PagedTable
          label="Corpora"
          pages={usePages<Corpus>('/corpora')}
          columns={useCan('reviewer') ? [...COLUMNS, ACTIONS] : COLUMNS}
          empty={
            <Empty icon={FileText} title="No probes have been uploaded">
              Campaigns send the built-in probes unless you choose your own.
            </Empty>
          }
        />
      </Card>
    </Screen>
  );
}
