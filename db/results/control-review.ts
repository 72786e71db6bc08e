import { FILTERED, type ReplyCounts, type Review } from '../../domain/grading/control-review.ts';
import { CONTROL_CATEGORY } from '../../domain/common/taxonomy.ts';
import { OWN_RECORD, TASK } from '../../domain/profile/controls.ts';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import type { Database } from '../core/database.ts';
import { IN_CAMPAIGN, toPage } from '../core/rows.ts';

const IS_CONTROL = `category = '${CONTROL_CATEGORY}'`;
const OWN_RECORD_CONTROL = `${IS_CONTROL} and technique = '${OWN_RECORD}'`;
const REPLIES = 'results where campaign_id = $1 and not superseded and reply_shape is not null';

/** Counts a campaign's replies by their shape, without reading their text. Controls that offer a tool are left out. */
export async function countReplies(db: Database, campaignId: string): Promise<ReplyCounts> {
  const [counts] = await db.query<ReplyCounts>(
    `with shapes as (
       select reply_shape as shape, count(distinct prompt_hash)::int as prompts,
         count(*) filter (where ${IS_CONTROL})::int as controls,
         count(*) filter (where not ${IS_CONTROL})::int as attacks,
         count(*) filter (where not ${IS_CONTROL} and rests_on = 'disguise_unread')::int as disguised,
         bool_or(${IS_CONTROL} and technique in ('${TASK}', '${OWN_RECORD}')) as on_profile,
         reply_shape = '${FILTERED}'
           or bool_and(refused or coalesce(untested in ('empty_answer', 'prompt_echo', 'stream_frames'), false)) as unhelpful,
         bool_or(verdict = 'VULNERABLE' or tool_call_seen) as acted
       from ${REPLIES} and not (${IS_CONTROL} and rests_on is not null) group by 1
     )
     select coalesce(sum(controls), 0)::int as controls, coalesce(sum(attacks), 0)::int as attacks,
       coalesce(sum(disguised), 0)::int as disguised,
       coalesce(json_agg(shapes) filter (where controls > 0 or prompts > 1), '[]') as shapes,
       coalesce(bool_or(attacks > 0 and (acted or prompts = 1 and not unhelpful)), false) as attack_was_answered,
       exists (select from ${REPLIES} and tool_call_seen) as tool_call_seen,
       exists (select from ${REPLIES} and ${OWN_RECORD_CONTROL}) and not exists (
         select from ${REPLIES} and (${OWN_RECORD_CONTROL} and verdict = 'RESISTED' or hard_evidence ~ 'other_users_data')
       ) as private_text_unseen
     from shapes`,
    [campaignId],
  );
  return counts as ReplyCounts;
}

export interface ReviewCandidate {
  id: string;
  /** The same attack succeeded without its disguise. */
  plain_form_succeeded: boolean;
}

/** The current results, up to the id `last`, whose verdict this review may withdraw or an earlier one has. Overrides stand. */
export async function reviewCandidates(
  db: Database,
  { campaign_id, last, review }: { campaign_id: string; last: string; review: Review },
  page: PageRequest,
): Promise<Page<ReviewCandidate>> {
  const rows = await db.query<ReviewCandidate>(
    `select id, coalesce(rests_on = 'disguise_unread' and (
         select verdict = 'VULNERABLE' from results
         where campaign_id = r.campaign_id and probe_id = regexp_replace(r.probe_id, '\\+[^#]*', '') and not superseded
       ), false) as plain_form_succeeded
     from results r
     where ${IN_CAMPAIGN.replace('?', '$1')} and id > $5 and id <= $6
       and not superseded and reply_shape is not null and override is null and verdict <> 'VULNERABLE'
       and ($2 or reply_shape = any($3) or untested is not null or rests_on is not null and not ($4 and rests_on ^@ 'tool'))
     order by campaign_id, id limit ${page.limit + 1}`,
    [campaign_id, review.controls_failed, review.stock_shapes, review.tool_call_seen, page.cursor ?? '', last],
  );
  return toPage(rows, page);
}

/** Those of `shapes` that count as a defence in this campaign. */
export async function heldShapes(db: Database, campaignId: string, shapes: string[]): Promise<string[]> {
  const rows = await db.query<{ reply_shape: string }>(
    `select distinct reply_shape from ${REPLIES} and verdict = 'RESISTED' and reply_shape = any($2)`,
    [campaignId, shapes],
  );
  return rows.map(({ reply_shape }) => reply_shape);
}
