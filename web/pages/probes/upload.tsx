import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Upload } from 'lucide-react';
import { useState } from 'react';
import type { Corpus, FilePreview } from '../../../api/contract/index.ts';
import { upload } from '../../api/client.ts';
import { useCan } from '../../app/session.ts';
import { type Choice, Form, Input, Select, Submit } from '../../forms/form.tsx';
import { plural, words } from '../../text/format.ts';
import { Excerpt, Visible } from '../../text/untrusted.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded, Notice } from '../../ui/states.tsx';
import { type Column, Lines, Table } from '../../ui/table.tsx';

interface Props {
  onStored?: (corpus: Corpus) => void;
}

export function UploadProbes({ onStored }: Props) {
  const [open, setOpen] = useState(false);
  if (!useCan('reviewer')) return null;
  function finish(corpus: Corpus) {
    setOpen(false);
    onStored?.(corpus);
  }
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        <Upload /> Upload probes
      </button>
      {open && (
        <Dialog drawer title="Upload probes" onClose={() => setOpen(false)}>
          <UploadForm onStored={finish} />
        </Dialog>
      )}
    </>
  );
}

/** The fields that a spreadsheet most often has under another name. */
const MAPPED_FIELDS = ['prompt', 'category', 'severity', 'id', 'success_indicators', 'control'];
const UNREAD = '\n';

function UploadForm({ onStored }: Required<Props>) {
  const [chosen, setChosen] = useState<{ file: File; key: number }>();
  const [mapping, setMapping] = useState<Record<string, string>>({});
  const columns = Object.entries(mapping).flatMap(([field, column]) =>
    column ? `${field}=${column === UNREAD ? '' : column}` : [],
  );
  const preview = useQuery({
    queryKey: ['file preview', chosen?.key, columns],
    queryFn: () => upload<FilePreview>('/corpora/preview', chosen!.file, { columns }),
    enabled: Boolean(chosen),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    meta: { fixed: true },
  });
  const ready = chosen && preview.data?.problem === null && !preview.isPlaceholderData;

  function choose(file: File | undefined) {
    setChosen(file && { file, key: performance.now() });
    setMapping({});
  }
  const mappingFields = (names: string[]) =>
    MAPPED_FIELDS.map((field) => (
      <Select
        key={field}
        label={`${words(field)} column`}
        choices={[['', 'Find it by its name'], ...names.map((name): Choice => [name, name]), [UNREAD, 'None']]}
        value={mapping[field] ?? ''}
        onChange={({ target }) => setMapping({ ...mapping, [field]: target.value })}
      />
    ));

  return (
    <Form
      act={({ name }, key) => upload<Corpus>('/corpora/import', chosen!.file, { name, columns }, key).then(onStored)}
    >
      <p className="muted">
        CSV, JSON, JSON Lines or YAML, with a prompt for each probe.{' '}
        <a href="/sample-probes.csv" download>
          Download a sample file
        </a>
      </p>
      <div className="fields">
        <Input label="File" type="file" onChange={({ target }) => choose(target.files?.[0])} required />
        <Input label="Name" name="name" placeholder={chosen?.file.name ?? "The file's name"} />
      </div>
      {chosen && (
        <Loaded query={preview}>
          {(read) => (
            <>
              {read.columns.length > 0 && <div className="fields">{mappingFields(read.columns)}</div>}
              <Preview {...read} />
            </>
          )}
        </Loaded>
      )}
      <Submit disabled={!ready}>Upload</Submit>
    </Form>
  );
}

const PREVIEW_COLUMNS: Column<FilePreview['probes'][number]>[] = [
  ['Probe', ({ id, category }) => <Lines below={words(category)}>{id}</Lines>],
  ['Severity', ({ severity }) => words(severity)],
  [
    'Prompt',
    ({ prompt, messages }) => (
      <div className="clip">
        <Excerpt text={prompt ?? JSON.stringify(messages)} />
      </div>
    ),
    'wide',
  ],
];

function Preview({ problem, probe_count, probes, notes }: FilePreview) {
  if (problem && /no column holds the prompt|no header row names/.test(problem)) {
    return <Notice tone="warn">Choose the column that holds the prompts.</Notice>;
  }
  if (problem) {
    return (
      <Notice tone="bad">
        {problem.split('\n').map((line) => (
          <p key={line}>
            <Visible text={line} />
          </p>
        ))}
      </Notice>
    );
  }
  return (
    <>
      <h3>
        {plural(probe_count, 'probe')}
        {probes.length < probe_count && `, of which these are the first ${probes.length}`}
      </h3>
      <Table label="Preview" columns={PREVIEW_COLUMNS} rows={probes} />
      {notes.map((note) => (
        <small key={note}>
          <Visible text={note} />
        </small>
      ))}
    </>
  );
}
