import { byProbeId, type Part, type Trial } from './trial.ts';

export interface NewProof {
  kind: string;
  probe_id: string;
  result_id: string;
}

/** Finds the kinds of hard evidence that only the current campaign has, each with its first result. */
export function startProofs() {
  const known = new Set<string>();
  const first = new Map<string, Trial>();
  return {
    add({ baseline, current }: Part): void {
      for (const { hard_evidence } of baseline) for (const kind of hard_evidence) known.add(kind);
      for (const trial of current)
        for (const kind of trial.hard_evidence)
          if (byProbeId(trial, first.get(kind) ?? trial) <= 0) first.set(kind, trial);
    },
    end: (): NewProof[] =>
      [...first]
        .flatMap(([kind, { probe_id, id }]) => (known.has(kind) ? [] : { kind, probe_id, result_id: id }))
        .sort((a, b) => byProbeId(a, b) || a.kind.localeCompare(b.kind)),
  };
}
