import { KeyRound, Plus } from 'lucide-react';
import { useState } from 'react';
import type { ScanToken } from '../../../api/contract/index.ts';
import { path, postForSecret, remove } from '../../api/client.ts';
import { usePages } from '../../api/queries.ts';
import { useCan } from '../../app/session.ts';
import { type Filled, Input } from '../../forms/form.tsx';
import { moment } from '../../text/format.ts';
import { AskButton } from '../../ui/actions.tsx';
import { Badge } from '../../ui/badges.tsx';
import { SecretDialog } from '../../ui/dialog.tsx';
import { Card } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, Lines, PagedTable } from '../../ui/table.tsx';

const isLive = ({ revoked_at, expires_at }: ScanToken) => !revoked_at && Date.parse(expires_at ?? '') > Date.now();

const COLUMNS: Column<ScanToken>[] = [
  ['Purpose', ({ purpose, created_by }) => <Lines below={`Made by ${created_by}`}>{purpose}</Lines>, 'wide'],
  [
    'Status',
    (token) =>
      isLive(token) ? <Badge tone="good">Active</Badge> : <Badge>{token.revoked_at ? 'Revoked' : 'Expired'}</Badge>,
  ],
  ['Expires', ({ expires_at }) => <span className="muted">{moment(expires_at)}</span>],
];

const ACTIONS: Column<ScanToken> = [
  'Actions',
  (token) =>
    isLive(token) && (
      <AskButton
        className="danger"
        heading={`Revoke ${token.purpose}?`}
        submit="Revoke the token"
        ask={<p>The tool that uses it can send nothing more.</p>}
        act={() => remove(path`/scan-tokens/${token.id}`)}
      >
        Revoke
      </AskButton>
    ),
];

export function ScanTokens({ agent_id }: { agent_id: string }) {
  const [secret, setSecret] = useState('');
  const canMint = useCan('reviewer');
  async function mint({ purpose, hours }: Filled, key: string) {
    const body = { purpose, ttl_seconds: Number(hours) * 3600 };
    setSecret(await postForSecret(path`/agents/${agent_id}/scan-tokens`, 'token', body, key));
  }
  const fields = (
    <>
      <Input label="Purpose" name="purpose" placeholder="Testing by hand in Burp" required />
      <Input label="Hours until it expires" name="hours" type="number" min={1} max={720} defaultValue={4} required />
    </>
  );
  return (
    <Card
      title="Scan tokens"
      about={`Short-lived keys with which a tool that you drive reaches this target through ${location.origin}/v1.`}
      actions={
        canMint && (
          <AskButton heading="New scan token" submit="Make the token" ask={fields} act={mint}>
            <Plus /> New scan token
          </AskButton>
        )
      }
    >
      <PagedTable
        label="Scan tokens"
        pages={usePages<ScanToken>('/scan-tokens', { agent_id, by_hand: 'true' }, { param: 'token_page' })}
        columns={canMint ? [...COLUMNS, ACTIONS] : COLUMNS}
        empty={<Empty icon={KeyRound} title="No scan tokens yet" />}
      />
      {secret && <SecretDialog title="Your scan token" secret={secret} onClose={() => setSecret('')} />}
    </Card>
  );
}
