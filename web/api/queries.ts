import { MutationCache, QueryCache, QueryClient, useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { useSearchParams } from 'react-router';
import { ApiError, get, type Query, withQuery } from './client.ts';
import type { Activity, Target, Engine, Page, Session } from '../../api/contract/index.ts';

const LIVE_MS = 1500;
export const ACTIVITY_MS = 3000;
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

export function setSession(session: Session): void {
  // A reply that is on its way would be about the session before.
  void queryClient.cancelQueries({ queryKey: ['/session'] });
  queryClient.setQueryData(['/session'], session);
}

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

/** The page number that the address has as `param`, and a way to change it. */
export function usePageNumber(param = 'page') {
  const [params, setParams] = useSearchParams();
  const given = Number(params.get(param));
  function goTo(number: number, replace = false) {
    const next = new URLSearchParams(params);
    if (number > 1) next.set(param, String(number));
    else next.delete(param);
    setParams(next, { replace, preventScrollReset: true });
  }
  return [Number.isSafeInteger(given) && given > 1 ? given : 1, goTo] as const;
}

/**
 * One page of a list at a time. The API pages by cursor, so a link to a later page is followed a page at a time. A second
 * list on the same screen needs a `param` of its own.
 */
export function usePages<Item>(
  path: string,
  filter: Query = {},
  { param, ...options }: QueryOptions<Page<Item>> & { param?: string } = {},
) {
  const list = withQuery(path, filter);
  const [wanted, goTo] = usePageNumber(param);
  const [trail, setTrail] = useState({ list, cursors: [] as string[] });
  const cursors = trail.list === list ? trail.cursors.slice(0, wanted - 1) : [];
  const number = cursors.length + 1;
  const query = useGet(withQuery(path, { limit: PAGE_SIZE, ...filter, cursor: cursors.at(-1) }), options);
  const nextCursor = query.data?.next_cursor;
  const step = () => nextCursor && setTrail({ list, cursors: [...cursors, nextCursor] });
  const emptied = number > 1 && query.data?.items.length === 0;

  function goForward() {
    step();
    goTo(wanted + 1);
  }

  useEffect(() => {
    if (!query.data || query.isFetching) return;
    if (emptied) goTo(number - 1, true);
    else if (number < wanted && nextCursor) step();
    else if (number < wanted) goTo(number, true);
  });

  return {
    query,
    number: wanted,
    /** True while `query` is about a page on the way to the one to show. */
    seeking: !query.error && (number < wanted || emptied),
    previous: wanted > 1 ? () => goTo(wanted - 1) : undefined,
    next: nextCursor && number === wanted ? goForward : undefined,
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

/** Targets as the options of a select. Those that share a name also show the end of their id. */
export function useTargetChoices(): [id: string, name: string][] {
  const targets = useTargets().data?.items ?? [];
  const byName = Map.groupBy(targets, ({ name }) => name);
  return targets.map(({ id, name }) => [id, byName.get(name)!.length > 1 ? `${name} (${id.slice(-4)})` : name]);
}

export const useEngines = () => useGet<{ engines: Engine[] }>('/scanners');
