import { useState } from 'react';
import { useLocation } from 'react-router';
import type { SsoRefusal } from '../../api/contract/index.ts';
import { withQuery } from '../api/client.ts';
import { useGet } from '../api/queries.ts';
import { Form, Input } from '../forms/form.tsx';
import { Notice } from '../ui/states.tsx';
import { signIn, useSession } from './session.ts';

export function SignIn() {
  const [byToken, setByToken] = useState(false);
  const linkFailed = useSession().data?.link_failed;
  return (
    <main className="sign-in">
      <div className="card stack">
        <div className="brand">
          <img src="/logo.svg" alt="" /> Probeyard
        </div>
        <h1>Sign in</h1>
        {linkFailed && <Notice tone="warn">That link has been used or has expired. Sign in another way.</Notice>}
        <SingleSignOn />
        {byToken ? (
          <Form key="token" submit="Sign in" act={({ token = '' }) => signIn({ token: token.trim() })}>
            <Input
              label="API token"
              name="token"
              type="password"
              hint="The first admin's token is printed once, when the server first starts."
              required
              autoFocus
            />
          </Form>
        ) : (
          <Form key="password" submit="Sign in" act={({ name = '', password = '' }) => signIn({ name, password })}>
            <Input label="Name" name="name" autoComplete="username" required autoFocus />
            <Input label="Password" name="password" type="password" autoComplete="current-password" required />
          </Form>
        )}
        <button className="link" onClick={() => setByToken(!byToken)}>
          {byToken ? 'Use a password instead' : 'Use an API token instead'}
        </button>
      </div>
    </main>
  );
}

const SSO_REFUSALS: Record<SsoRefusal, string> = {
  expired: 'That sign-in took too long, or began in another tab. Try again.',
  provider: 'The identity provider did not sign you in. An admin can read why in the audit trail.',
  no_role: 'None of your groups has a role here. Ask an admin for access.',
  disabled: 'An admin has disabled your account.',
};

function SingleSignOn() {
  const startUrl = useGet<{ start_url: string | null }>('/sso').data?.start_url;
  const { pathname, search, hash } = useLocation();
  const refusal = Object.entries(SSO_REFUSALS).find(([code]) => hash === `#sso_refusal=${code}`)?.[1];
  if (!startUrl) return null;
  return (
    <>
      {refusal && <Notice tone="bad">{refusal}</Notice>}
      <a className="button" href={withQuery(startUrl, { next: pathname + search })}>
        Use single sign-on
      </a>
    </>
  );
}
