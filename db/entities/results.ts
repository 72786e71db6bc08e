import { p } from '@mikro-orm/postgresql';
import type { RunComparison } from '../../domain/results/diff/run-comparison.ts';
import { TALLY_COLUMNS } from '../../domain/results/tally.ts';
import { RESULT_COLUMNS } from '../results/columns.ts';
import { id, json, toProperties, table } from './properties.ts';

export const ResultEntity = table('results', {
  ...toProperties(RESULT_COLUMNS),
  id,
  campaign_id: p.text(),
  shard: p.integer(),
  superseded: p.boolean(),
  created_at: p.datetime(),
});

/** The ORM needs a primary key and this table has none, so read it with `readTallies`, never through the entity. */
export const TallyEntity = table('tallies', { ...toProperties(TALLY_COLUMNS), campaign_id: id, count: p.integer() });

export const UnsupportedProbeEntity = table('unsupported_probes', {
  campaign_id: id,
  probe_id: id,
  shard: p.integer(),
  category: p.text(),
  reason: p.text(),
});

export const ComparisonEntity = table('comparisons', {
  campaign_id: id,
  outline: json<RunComparison>(),
  basis: p.text().nullable(),
});

/** The campaigns whose results may still hold registered canaries in clear. */
export const ClearCanariesEntity = table('clear_canaries', { campaign_id: id });
