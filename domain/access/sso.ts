import { z } from 'zod';
import { httpUrl, label } from '../common/fields.ts';
import { type Role, ROLES } from '../common/principal.ts';
import { nameKey, userName } from '../common/user-name.ts';

const groups = (role: Role) =>
  z.array(label(400)).max(100).default([]).describe(`The provider's groups whose members get the ${role} role.`);

const isSafeIssuer = (address: string) => {
  const { protocol, hostname = '' } = URL.parse(address) ?? {};
  return protocol === 'https:' || (protocol === 'http:' && ['localhost', '127.0.0.1', '[::1]'].includes(hostname));
};

/** Single sign-on by OpenID Connect. */
export const ssoSchema = z
  .strictObject({
    // Not `httpUrl`, which drops a trailing slash. That is part of some issuers' names.
    issuer_url: label(2000)
      .refine(isSafeIssuer, 'must be an https:// URL, unless the provider is on this machine')
      .describe("The provider's issuer, exactly as it spells it."),
    client_id: label(1000).describe('The id that the provider gave Probeyard.'),
    client_secret: label(4000).optional().describe('A public client has none.'),
    dashboard_url: httpUrl.describe('The address at which people open Probeyard.'),
    scopes: label(1000).default('openid profile email').describe('Some providers send groups only for a scope.'),
    groups_claim: label().default('groups').describe("The claim that lists a person's groups."),
    admin_groups: groups('admin'),
    reviewer_groups: groups('reviewer'),
    viewer_groups: groups('viewer'),
  })
  .refine((sso) => ROLES.some((role) => sso[`${role}_groups`].length > 0), {
    path: ['viewer_groups'],
    message: 'name a group for at least one role, or nobody could sign in',
  });

export type Sso = z.output<typeof ssoSchema>;
export type Claims = Record<string, unknown> & { iss: string; sub: string };

/** The highest role that one of the person's groups has. A provider may send a single group as a string. */
export function roleFromGroups(sso: Sso, claims: Claims): Role | undefined {
  const memberships = [claims[sso.groups_claim]].flat();
  return ROLES.findLast((role) => sso[`${role}_groups`].some((group) => memberships.includes(group)));
}

/** A name for a new user that passes for nobody else's. */
export function chooseUserName({ preferred_username, email, name }: Claims, taken: string[]): string {
  const usable = [preferred_username, email, name].map((claim) => userName.safeParse(claim).data).find(Boolean);
  const wanted = usable ?? 'user';
  const takenKeys = new Set(taken.map(nameKey));
  let chosen = wanted;
  for (let number = 2; takenKeys.has(nameKey(chosen)); number += 1) {
    chosen = `${wanted.slice(0, 70).toWellFormed()} (${number})`;
  }
  return chosen;
}

/** Why a sign-on was refused. The dashboard has a sentence for each. */
export type SsoRefusal = 'expired' | 'provider' | 'no_role' | 'disabled';
