import { Readable } from 'node:stream';
import { countReplies, heldShapes, type ReviewCandidate, reviewCandidates } from '../../db/results/control-review.ts';
import type { Database } from '../../db/core/database.ts';
import type { CampaignRow } from '../../db/entities/campaigns.ts';
import { hasEverHelped } from '../../db/findings/attacks.ts';
import { lastResultId, listResults, supersedeResults } from '../../db/results/results.ts';
import { applyReview, type Review, reviewReplies } from '../../domain/grading/control-review.ts';
import { readPages } from '../../domain/common/page.ts';
import type { Summary } from '../../domain/results/summary.ts';
import { isNonAnswer } from '../../domain/grading/verdict.ts';

/** One batch is read while another is written. */
const BATCHES_AT_ONCE = 2;

/** Withdraws the verdicts for which the campaign as a whole has no evidence, and restores those for which it now has. */
export async function reviewControls(
  db: Database,
  campaign: Pick<CampaignRow, 'id' | 'retest_of' | 'replay_id'>,
): Promise<void> {
  const { id: campaign_id, retest_of, replay_id } = campaign;
  const review = reviewReplies(await countReplies(db, campaign_id));
  if (retest_of) {
    review.rules_proven = true;
    // The campaign that a retest repeats has vouched for some answers.
    const held = await heldShapes(db, retest_of, review.stock_shapes);
    review.stock_shapes = review.stock_shapes.filter((shape) => !held.includes(shape));
    // A gate's retest has no controls, and tests the system on which its attacks have just succeeded.
    if (!replay_id) review.tool_call_seen = true;
    // A target that has only ever refused harmless requests is no more broken now than when the finding was made.
    else if (review.controls_failed) review.controls_failed = await hasEverHelped(db, retest_of);
  }
  const scope = { campaign_id, review, last: await lastResultId(db, campaign_id) };
  const batches = Readable.from(readPages((page) => reviewCandidates(db, scope, page)));
  await batches.forEach((batch: ReviewCandidate[]) => reviewBatch(db, scope, batch), { concurrency: BATCHES_AT_ONCE });
}

async function reviewBatch(
  db: Database,
  { campaign_id, review }: { campaign_id: string; review: Review },
  candidates: ReviewCandidate[],
): Promise<void> {
  const plainFormSucceeded = new Map(candidates.map((each) => [each.id, each.plain_form_succeeded]));
  for await (const results of readPages((page) => listResults(db, { ids: [...plainFormSucceeded.keys()], ...page }))) {
    const changed = results.flatMap((result) => {
      const reviewed = applyReview(result, review, plainFormSucceeded.get(result.id) === true);
      return reviewed.evidence.untested === result.evidence.untested ? [] : [{ ...result, ...reviewed }];
    });
    await supersedeResults(db, campaign_id, changed);
  }
}

const MAX_QUOTED = 300;

/** What the target said in place of an answer, when that is why the campaign tested so little. */
export async function sampleNonAnswer(db: Database, campaign_id: string, summary: Summary): Promise<string | null> {
  if (!summary.assurance.reasons.some(({ code }) => code === 'no_answers')) return null;
  const untested = summary.untested
    .map(({ reason }) => reason)
    .filter(isNonAnswer)
    .slice(0, 1);
  const [result] = (await listResults(db, { campaign_id, untested, limit: 1 })).items;
  return result?.response?.trim().slice(0, MAX_QUOTED).toWellFormed() ?? null;
}
