import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { post } from '../../api/client.ts';
import type { Preview } from '../../../api/contract/index.ts';
import type { Values } from '../../forms/schema.ts';
import { plural } from '../../text/format.ts';
import { Notice } from '../../ui/states.tsx';

const PAUSE_MS = 350;

export interface PlanRequest {
  engine: string;
  /** `[{}]` for an engine that needs no target. */
  targets: { agent_id?: string; target_model?: string; baseline_id?: string }[];
  options: Values;
}

/** A value once the typing has paused. */
export function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** What the server would run for each target. `current` is false until that is known for the form as it stands. */
export function usePlan(request: PlanRequest) {
  const wanted = JSON.stringify(request);
  const asked = useSettled(wanted);
  const query = useQuery({
    queryKey: ['plan', asked],
    queryFn: () => {
      const { engine, targets, options } = JSON.parse(asked) as PlanRequest;
      return Promise.all(targets.map((target) => post<Preview>(`/scanners/${engine}/plan`, { ...target, options })));
    },
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    meta: { fixed: true },
  });
  const plans = query.data ?? [];
  return {
    engine: request.engine,
    plans,
    error: query.error,
    current: asked === wanted && !query.isPlaceholderData && plans.length > 0,
  };
}

export function Plan({ engine, plans, error, current }: ReturnType<typeof usePlan>) {
  if (error) return <Notice tone="bad">{error.message}</Notice>;
  if (plans.length === 0) return <p className="muted">Choose a target to see what would run.</p>;
  const total = plans.reduce((sum, { total_probes }) => sum + total_probes, 0);
  const leftOut = Map.groupBy(
    plans.flatMap(({ not_applicable }) => not_applicable),
    ({ reason }) => reason,
  );
  return (
    <div className="stack" role="status" aria-busy={!current}>
      <div className="stat">
        <strong>{plural(total, engine === 'garak' ? 'probe class' : 'probe')}</strong>
        <small>
          {plans.length > 1 && `Across ${plans.length} targets. `}
          {engine === 'garak'
            ? 'Each sends many prompts, which garak counts only as it runs.'
            : 'A probe can take several requests.'}{' '}
          Nothing has been sent.
        </small>
      </div>
      {plans.map(({ estimate }, at) => estimate && <small key={at}>Expect {estimate.text}.</small>)}
      {[...leftOut].map(([reason, probes]) => (
        <small key={reason}>
          {plural(probes.length, 'probe')} left out: {reason}
        </small>
      ))}
      {[...new Set(plans.flatMap(({ notes }) => notes))].map((note) => (
        <small key={note}>{note}</small>
      ))}
    </div>
  );
}
