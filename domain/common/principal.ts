export const ROLES = ['viewer', 'reviewer', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** The user behind a request. */
export interface Principal {
  id: string;
  name: string;
  role: Role;
}

export const hasRole = ({ role }: Principal, needed: Role): boolean => ROLES.indexOf(role) >= ROLES.indexOf(needed);
