import { Upload } from 'lucide-react';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { upload } from '../api/client.ts';
import type { Campaign, Corpus } from '../../api/contract/index.ts';
import { useCan } from '../app/session.ts';
import { type Filled, Input } from '../forms/form.tsx';
import { plural } from '../text/format.ts';
import { Visible } from '../text/untrusted.tsx';
import { AskButton } from '../ui/actions.tsx';
import { Dialog } from '../ui/dialog.tsx';

type Imported = Corpus & { notes: string[] };

export function ImportReport() {
  const navigate = useNavigate();
  return (
    <UploadButton
      label="Import a report"
      hint="A garak report or a promptfoo result file. It becomes a campaign without tickets."
      send={async (file, filled, key) =>
        navigate(`/campaigns/${(await upload<Campaign>('/scanners/import', file, filled, key)).id}`)
      }
    />
  );
}

export function UploadProbes() {
  const [corpus, setCorpus] = useState<Imported>();
  return (
    <>
      <UploadButton
        label="Upload probes"
        hint="CSV, JSON, JSON Lines or YAML, with a prompt and a category for each probe."
        send={async (file, filled, key) => setCorpus(await upload<Imported>('/corpora/import', file, filled, key))}
      />
      {corpus && (
        <Dialog title={`Stored ${plural(corpus.probe_count, 'probe')}`} onClose={() => setCorpus(undefined)}>
          <p>To run them, choose {corpus.name} as the corpus.</p>
          {corpus.notes.map((note) => (
            <small key={note}>
              <Visible text={note} />
            </small>
          ))}
        </Dialog>
      )}
    </>
  );
}

function UploadButton({
  label,
  hint,
  send,
}: {
  label: string;
  hint: string;
  send: (file: File, filled: Filled, key: string) => Promise<unknown>;
}) {
  const [file, setFile] = useState<File>();
  if (!useCan('reviewer')) return null;
  const fields = (
    <>
      <Input label="File" type="file" hint={hint} onChange={({ target }) => setFile(target.files?.[0])} required />
      <Input label="Name" name="name" placeholder="The file's name" />
    </>
  );
  return (
    <AskButton
      heading={label}
      submit="Upload"
      ask={fields}
      act={async (filled, key) => file && send(file, filled, key)}
    >
      <Upload /> {label}
    </AskButton>
  );
}
