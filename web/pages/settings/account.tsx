import { useState } from 'react';
import type { User } from '../../../api/contract/index.ts';
import { FormError, post } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import { ROLES } from '../../app/session.ts';
import { type Filled, Form, Input } from '../../forms/form.tsx';
import { words } from '../../text/format.ts';
import { Card, Facts } from '../../ui/layout.tsx';
import { Loaded, Notice } from '../../ui/states.tsx';

export function Account() {
  return (
    <Loaded query={useGet<User>('/me/account')}>
      {({ name, role, sso, has_password }) => (
        <div className="narrow stack">
          <Card title="Your account">
            <Facts of={{ Name: name, Role: `${words(role)}: ${ROLES[role].toLowerCase()}` }} />
          </Card>
          <Card title="Password">
            {has_password && <PasswordForm />}
            {sso && <p>You sign in through your identity provider, so change your password there.</p>}
            {!has_password && !sso && <p>You have none yet. An admin sets your first one under Users.</p>}
          </Card>
        </div>
      )}
    </Loaded>
  );
}

function PasswordForm() {
  const [changes, setChanges] = useState(0);
  async function change({ repeated, ...passwords }: Filled) {
    if (repeated !== passwords.password) throw new FormError('repeated_password: differs from the new password');
    await post('/me/password', passwords);
    setChanges(changes + 1);
  }
  const newPassword = { type: 'password', autoComplete: 'new-password', required: true };
  return (
    <>
      {changes > 0 && <Notice tone="good">Your password has changed, and your other sessions have ended.</Notice>}
      <Form key={changes} submit="Change the password" act={change}>
        <Input
          label="Current password"
          name="current_password"
          type="password"
          autoComplete="current-password"
          required
        />
        <div className="fields">
          <Input label="New password" name="password" hint="At least 12 characters." {...newPassword} />
          <Input label="New password again" name="repeated" field="repeated_password" {...newPassword} />
        </div>
      </Form>
    </>
  );
}
