import { p } from '@mikro-orm/postgresql';
import { id, json, table } from './properties.ts';

export const FindingEntity = table('findings', {
  id,
  agent_id: p.text().nullable(),
  /** Set in place of `agent_id` when the campaign has no target. */
  campaign_id: p.text().nullable(),
  key: p.text(),
  /** The secret that leaks, encrypted. A hash of it could be guessed. */
  sealed: p.text().nullable(),
  title: p.text(),
  why: p.text(),
  fix: p.text(),
  category: p.text(),
  controls: json<string[]>(),
  severity: p.text(),
  state: p.text(),
  owner: p.text().nullable(),
  reason: p.text().nullable(),
  expires: p.text().nullable(),
  triaged_by: p.text().nullable(),
  withdrawn: p.boolean(),
  marks: json<string[]>(),
  examples: p.integer(),
  /** How many more examples it had in campaigns that have been deleted. */
  deleted_examples: p.integer(),
  first_seen: p.datetime(),
  last_seen: p.datetime(),
  fixed_at: p.datetime().nullable(),
  reopened_at: p.datetime().nullable(),
});

export const FindingExampleEntity = table('finding_examples', {
  finding_id: id,
  result_id: id,
  campaign_id: p.text(),
  fingerprint: p.text(),
  severity: p.text(),
});

/** One campaign's part in a retest, reproduction or shrink of one finding. A part without a campaign could not be sent. */
export const FindingReplayEntity = table('finding_replays', {
  id,
  finding_id: id,
  part: p.integer().primary(),
  campaign_id: p.text().nullable(),
  kind: p.text(),
  goal: json<object>(),
  outcome: json<object>().nullable(),
  created_at: p.datetime(),
});

/** The campaigns from before there were findings, whose results have yet to be grouped. */
export const UngroupedCampaignEntity = table('ungrouped_campaigns', { campaign_id: id });
