import { useQuery } from '@tanstack/react-query';
import { get, post, remove } from '../api/client.ts';
import { ACTIVITY_MS, queryClient, refresh, setSession } from '../api/queries.ts';
import type { Principal, Role, Session } from '../../api/contract/index.ts';

export const ROLES: Record<Role, string> = {
  viewer: 'Reads everything but settings',
  reviewer: 'Also runs scans and decides tickets',
  admin: 'Also manages targets, users and settings',
};

/** Nothing that one user read is left for the next. */
const forgetReplies = () => queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== '/session' });

async function readSession(): Promise<Session> {
  const session = await get<Session>('/session');
  const before = queryClient.getQueryData<Session>(['/session'])?.user;
  if (before && session.user && before.id !== session.user.id) forgetReplies();
  else if (before && session.user && before.role !== session.user.role) void refresh();
  return session;
}

/** With `watch`, it follows an admin's change of the role, and a sign-in as someone else in another tab. */
export const useSession = ({ watch = false } = {}) =>
  useQuery({
    queryKey: ['/session'],
    queryFn: readSession,
    meta: { fixed: true },
    staleTime: Infinity,
    refetchOnWindowFocus: watch && 'always',
    refetchInterval: ({ state }) => watch && Boolean(state.data?.user) && ACTIVITY_MS,
  });

/** Whether to offer what needs this role. The server checks for itself. */
export function useCan(needed: Role): boolean {
  const roles = Object.keys(ROLES);
  return roles.indexOf(useSession().data?.user?.role ?? '') >= roles.indexOf(needed);
}

export async function signIn(credentials: { token: string } | { name: string; password: string }): Promise<void> {
  const user = await post<Principal>('/session', credentials);
  forgetReplies();
  setSession({ user });
}

export async function signOut(): Promise<void> {
  await remove('/session');
  setSession({ user: null });
}

/** Takes `#link=<token>` out of the address and the history, and signs in with it unless there is a session. */
export async function followSignInLink(): Promise<void> {
  const token = new URLSearchParams(location.hash.slice(1)).get('link');
  if (!token) return;
  history.replaceState(null, '', location.pathname + location.search);
  try {
    if (!(await get<Session>('/session')).user) await signIn({ token });
  } catch {
    setSession({ user: null, link_failed: true });
  }
}
