import { Plus } from 'lucide-react';
import { patch, post } from '../../api/client.ts';
import { usePages } from '../../api/queries.ts';
import type { User } from '../../../api/contract/index.ts';
import { ROLES } from '../../app/session.ts';
import { type Choice, Input, Select } from '../../forms/form.tsx';
import { moment, words } from '../../text/format.ts';
import { ActionButton, AskButton } from '../../ui/actions.tsx';
import { Badge } from '../../ui/badges.tsx';
import { Card } from '../../ui/layout.tsx';
import { type Column, Lines, PagedTable } from '../../ui/table.tsx';

const ROLE_CHOICES = Object.entries(ROLES).map(([role, may]): Choice => [role, `${words(role)}: ${may.toLowerCase()}`]);

const COLUMNS: Column<User>[] = [
  [
    'Name',
    ({ name, has_password, sso }) => (
      <Lines
        below={
          sso
            ? 'Signs in through the identity provider'
            : has_password
              ? 'Signs in with a password'
              : 'Signs in with a token only'
        }
      >
        {name}
      </Lines>
    ),
    'wide',
  ],
  ['Role', ({ role }) => words(role)],
  ['Status', ({ disabled }) => <Badge tone={disabled ? 'plain' : 'good'}>{disabled ? 'Disabled' : 'Active'}</Badge>],
  ['Added', ({ created_at }) => <span className="muted">{moment(created_at)}</span>],
  [
    'Actions',
    (user) => (
      <div className="row">
        {!user.sso && (
          <AskButton
            heading={`Edit ${user.name}`}
            submit="Save"
            ask={<Access user={user} />}
            act={(filled) => patch(`/users/${user.id}`, filled)}
          >
            Edit
          </AskButton>
        )}
        <ActionButton act={() => patch(`/users/${user.id}`, { disabled: !user.disabled })}>
          {user.disabled ? 'Enable' : 'Disable'}
        </ActionButton>
      </div>
    ),
  ],
];

export function Users() {
  return (
    <Card
      title="Users"
      actions={
        <AskButton
          className="primary"
          heading="Add a user"
          submit="Add the user"
          ask={
            <>
              <Input label="Name" name="name" required />
              <Access />
            </>
          }
          act={(filled, key) => post('/users', filled, key)}
        >
          <Plus /> Add a user
        </AskButton>
      }
    >
      <PagedTable label="Users" pages={usePages<User>('/users')} columns={COLUMNS} empty={null} />
    </Card>
  );
}

function Access({ user }: { user?: User }) {
  return (
    <>
      {/* An empty choice is not sent, so a page that was opened earlier cannot put an old role back. */}
      <Select label="Role" name="role" choices={user ? [['', 'Leave it as it is'], ...ROLE_CHOICES] : ROLE_CHOICES} />
      <Input
        label={user ? 'New password' : 'Password'}
        name="password"
        type="password"
        autoComplete="new-password"
        minLength={12}
        hint={`At least 12 characters. ${user ? 'Leave it empty to change nothing.' : 'Without one, the user needs an API token.'}`}
      />
    </>
  );
}
