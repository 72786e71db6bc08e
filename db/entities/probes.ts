import { p } from '@mikro-orm/postgresql';
import type { EvaluationPlan } from '../../domain/evaluation/evaluation.ts';
import type { Probe } from '../../domain/probes/probe.ts';
import { id, json, table } from './properties.ts';

/** A set of probes. It never changes once stored, so a plan can refer to its probes by position. */
export const CorpusEntity = table('corpora', {
  id,
  name: p.text(),
  built_in: p.boolean(),
  content_hash: p.text(),
  probe_count: p.integer(),
  /** A removed corpus is kept out of sight for as long as a campaign's plan refers to it. */
  removed_at: p.datetime().nullable(),
  created_at: p.datetime(),
});

export const CorpusProbeEntity = table('corpus_probes', {
  corpus_id: id,
  position: p.integer().primary(),
  id: p.text(),
  category: p.text(),
  technique: p.text(),
  severity: p.text(),
  needs: p.array(),
  mutable: p.boolean(),
  canary: p.boolean(),
  body: json<Probe>(),
});

export const EvaluationEntity = table('evaluations', {
  id,
  name: p.text(),
  plan: json<EvaluationPlan>(),
  created_by: p.text(),
  created_at: p.datetime(),
});
