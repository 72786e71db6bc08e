import { KeyRound, Plus } from 'lucide-react';
import { useState } from 'react';
import { postForSecret, remove } from '../../api/client.ts';
import { useGet, usePages } from '../../api/queries.ts';
import type { ApiToken, Page, User } from '../../../api/contract/index.ts';
import { useCan, useSession } from '../../app/session.ts';
import { type Filled, Input, Select } from '../../forms/form.tsx';
import { moment } from '../../text/format.ts';
import { AskButton } from '../../ui/actions.tsx';
import { SecretDialog } from '../../ui/dialog.tsx';
import { Card } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, PagedTable } from '../../ui/table.tsx';

export function Tokens() {
  const [secret, setSecret] = useState('');
  const me = useSession().data?.user;
  const users = useGet<Page<User>>(useCan('admin') ? '/users?limit=1000' : null).data?.items ?? (me ? [me] : []);

  async function mint({ days, ...filled }: Filled, key: string) {
    const ttl_seconds = days ? Number(days) * 86_400 : undefined;
    setSecret(await postForSecret('/tokens', 'token', { ...filled, ttl_seconds }, key));
  }
  const fields = (
    <>
      <Input label="Name" name="name" placeholder="Nightly CI" required />
      <Select
        label="Acts as"
        name="user_id"
        choices={users.map(({ id, name, role }) => [id, `${name} (${role})`])}
        defaultValue={me?.id}
      />
      <Input label="Days until it expires" name="days" type="number" min={1} max={3650} placeholder="Never" />
    </>
  );
  const columns: Column<ApiToken>[] = [
    ['Name', ({ name }) => <div className="clip">{name}</div>, 'wide'],
    ['Acts as', ({ user_id }) => users.find(({ id }) => id === user_id)?.name],
    ['Created', ({ created_at }) => moment(created_at)],
    ['Expires', ({ expires_at }) => (expires_at ? moment(expires_at) : 'Never')],
    [
      'Actions',
      ({ id, name }) => (
        <AskButton
          className="danger"
          heading={`Revoke ${name}?`}
          submit="Revoke the token"
          ask={<p>Whatever uses it stops working at once, and browsers that signed in with it are signed out.</p>}
          act={() => remove(`/tokens/${id}`)}
        >
          Revoke
        </AskButton>
      ),
    ],
  ];
  return (
    <Card
      title="API tokens"
      about="For the command line, CI and MCP clients. A token has its user's role."
      actions={
        <AskButton className="primary" heading="New API token" submit="Make the token" ask={fields} act={mint}>
          <Plus /> New token
        </AskButton>
      }
    >
      <PagedTable
        label="API tokens"
        pages={usePages<ApiToken>('/tokens')}
        columns={columns}
        empty={<Empty icon={KeyRound} title="No tokens yet" />}
      />
      {secret && <SecretDialog title="Your API token" secret={secret} onClose={() => setSecret('')} />}
    </Card>
  );
}
