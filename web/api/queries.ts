import { MutationCache, QueryCache, QueryClient, useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { ApiError, get, type Query, withQuery } from './client.ts';
import type { Activity, Target, Engine, Page, Session } from '../../api/contract/index.ts';

const LIVE_MS = 1500;
const ACTIVITY_MS = 3000;
const PAGE_SIZE = 25;

export const isRefusal = (error: unknown) => error instanceof ApiError && error.status >= 400 && error.status < 500;

function onError(error: Error) {
  if (error instanceof ApiError && error.status === 401) setSession({ user: null });
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    // The server is often on this machine, so the browser's idea of being offline says nothing.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 2 && !isRefusal(error) },
    mutations: { networkMode: 'always' },
  },
});

export const setSession = (session: Session): void => void queryClient.setQueryData(['/session'], session);

/** Reads again whatever is on screen. */
export async function refresh(): Promise<void> {
  const signedIn = queryClient.getQueryData<Session>(['/session'])?.user;
  if (signedIn) await queryClient.invalidateQueries({ predicate: ({ meta }) => !meta?.fixed });
}

interface QueryOptions<Reply> {
  /** Polls for as long as this holds. */
  live?: boolean | ((reply: Reply) => boolean);
  /** For schemas and catalogues, which no action changes. */
  fixed?: boolean;
}

/** Reads a route, or nothing while `path` is null. */
export function useGet<Reply>(path: string | null, { live = false, fixed = false }: QueryOptions<Reply> = {}) {
  return useQuery({
    queryKey: [path],
    queryFn: () => get<Reply>(path as string),
    enabled: path !== null,
    meta: { fixed },
    staleTime: fixed ? Infinity : 0,
    refetchInterval: ({ state: { data } }) => (typeof live === 'function' ? data && live(data) : live) && LIVE_MS,
  });
}

/** One page of a list at a time. A change of `filter` goes back to the first. */
export function usePages<Item>(path: string, filter: Query = {}, options: QueryOptions<Page<Item>> = {}) {
  const list = withQuery(path, filter);
  const [trail, setTrail] = useState({ list, cursors: [] as string[] });
  const cursors = trail.list === list ? trail.cursors : [];
  const query = useGet(withQuery(path, { limit: PAGE_SIZE, ...filter, cursor: cursors.at(-1) }), options);
  const next = query.data?.next_cursor;
  return {
    query,
    number: cursors.length + 1,
    previous: cursors.length > 0 ? () => setTrail({ list, cursors: cursors.slice(0, -1) }) : undefined,
    next: next ? () => setTrail({ list, cursors: [...cursors, next] }) : undefined,
  };
}

export type Pages<Item> = ReturnType<typeof usePages<Item>>;

/** A change on the server. What is on screen is read again afterwards, also after a refusal, which may mean it was stale. */
export const useAction = (act: () => Promise<unknown>) =>
  useMutation({ mutationFn: act, onSettled: () => void refresh() });

export const useActivity = () =>
  useQuery({
    queryKey: ['activity'],
    queryFn: () => get<Activity>('/overview/activity'),
    refetchInterval: ACTIVITY_MS,
  });

export const useTargets = () => useGet<Page<Target>>('/agents?limit=1000');

/** Targets as the options of a select. */
export const useTargetChoices = (): [id: string, name: string][] =>
  useTargets().data?.items.map(({ id, name }) => [id, name]) ?? [];

export const useEngines = () => useGet<{ engines: Engine[] }>('/scanners');
