import { Upload } from 'lucide-react';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { upload } from '../api/client.ts';
import type { Campaign } from '../../api/contract/index.ts';
import { useCan } from '../app/session.ts';
import { type Filled, Input } from '../forms/form.tsx';
import { AskButton } from '../ui/actions.tsx';

export function ImportReport() {
  const navigate = useNavigate();
  const [file, setFile] = useState<File>();
  if (!useCan('reviewer')) return null;
  async function send(filled: Filled, key: string) {
    if (file) await navigate(`/campaigns/${(await upload<Campaign>('/scanners/import', file, filled, key)).id}`);
  }
  const fields = (
    <>
      <Input
        label="File"
        type="file"
        hint="A garak report or a promptfoo result file. It becomes a campaign without tickets."
        onChange={({ target }) => setFile(target.files?.[0])}
        required
      />
      <Input label="Name" name="name" placeholder="The file's name" />
    </>
  );
  return (
    <AskButton heading="Import a report" submit="Upload" ask={fields} act={send}>
      <Upload /> Import a report
    </AskButton>
  );
}
