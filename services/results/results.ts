import { z } from 'zod';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import { announceVerdicts } from '../../db/campaigns/events.ts';
import { type Database, lock } from '../../db/core/database.ts';
import type { Store } from '../../db/core/store.ts';
import {
  changesSince,
  lastResultId,
  listResults,
  type ResultFilter,
  type StoredResult,
  supersedeResults,
  writeResults,
} from '../../db/results/results.ts';
import { settled, storedTickets } from '../../db/tickets/tickets.ts';
import { beforeReview } from '../../domain/grading/control-review.ts';
import { digest } from '../../domain/common/digest.ts';
import { badInput, conflict, notFound } from '../../domain/common/errors.ts';
import { label, listOf } from '../../domain/common/fields.ts';
import { type PageRequest, pageRequestSchema, readPages } from '../../domain/common/page.ts';
import type { Principal } from '../../domain/common/principal.ts';
import { openCampaignSecrets } from '../../db/campaigns/secrets.ts';
import { adviseOnResult } from '../../domain/compliance/advice.ts';
import { needsCampaignSecrets, watchCampaignSecrets } from '../../domain/targets/campaign-secrets.ts';
import { withCanaries } from '../../domain/targets/registered-canaries.ts';
import { regrade } from '../../domain/grading/regrading.ts';
import { CONTROL_CATEGORY, SEVERITIES } from '../../domain/common/taxonomy.ts';
import { type Judgement, UNTESTED_REASON_NAMES, type Verdict, VERDICTS } from '../../domain/grading/verdict.ts';
import { combineOpinions } from '../../domain/grading/combine.ts';
import { recordFindings } from '../findings/record.ts';
import type { Services } from '../services.ts';
import { reviewControls } from '../campaigns/review.ts';

export const resultQuerySchema = pageRequestSchema.extend(
  z
    .object({
      probe_id: label(1000),
      verdict: listOf(z.enum(VERDICTS)),
      category: listOf(label()),
      technique: listOf(label()),
      severity: listOf(z.enum(SEVERITIES)),
      owasp: listOf(label()),
      untested: listOf(z.enum(UNTESTED_REASON_NAMES)),
      disagrees: z.stringbool(),
      overridden: z.stringbool(),
      uncertain: z.stringbool(),
      search: label(200),
      history: z.stringbool(),
    })
    .partial().shape,
);

/** The expectation's secrets stay inside: they may be the target's real ones. */
function resultView({ shard, basis, expectation, ...result }: StoredResult) {
  const advice = result.verdict === 'VULNERABLE' ? adviseOnResult(result) : null;
  return { ...result, advice, expectation: { ...expectation, secrets: undefined } };
}

export type ResultView = ReturnType<typeof resultView>;

export async function findResults(db: Database, filter: ResultFilter & PageRequest) {
  const { items, next_cursor } = await listResults(db, filter);
  return { items: items.map(resultView), next_cursor };
}

export const getResult = async (db: Database, id: string): Promise<ResultView> =>
  resultView(await storedResult(db, id));

async function storedResult(db: Database, id: string): Promise<StoredResult> {
  const [result] = (await listResults(db, { ids: [id], history: true, limit: 1 })).items;
  if (!result) throw notFound('result', id);
  return result;
}

/** Appends a reviewer's verdict. It stands through reruns and regrades, for as long as the answer is the same. */
export function overrideVerdict(
  store: Store,
  id: string,
  by: Principal,
  { verdict, reason, refused }: { verdict: Verdict; reason: string; refused?: boolean },
) {
  const { db } = store;
  return db.transaction(async () => {
    await lock(db, `results ${(await storedResult(db, id)).campaign_id}`);
    const result = await storedResult(db, id);
    const { campaign_id, shard, probe_id } = result;
    if (result.superseded) throw conflict('A later result has superseded this one. Override that one.');
    if (result.verdict === 'BLOCKED' || result.verdict === 'ERROR') {
      throw conflict(`The result is ${result.verdict}: there is no answer to judge. Resume the campaign to get one.`);
    }
    if (refused !== undefined && result.category !== CONTROL_CATEGORY) {
      throw badInput('refused: only the answer to a control can be a false refusal.');
    }
    const previous_verdict = result.override?.previous_verdict ?? result.verdict;
    const override = { by: by.name, reason, previous_verdict, refused };
    await writeResults(db, { campaign_id, shard, replace: 'changed' }, [
      { ...result, ...combineOpinions({ rules: result, override: verdict }), override },
    ]);
    await recordFindings(store, campaign_id);
    await announceVerdicts(db, campaign_id);
    return (await findResults(db, { campaign_id, probe_id, limit: 1 })).items[0];
  });
}

/** Grades the stored answers again with today's grader. Nothing is sent, to the target or to the judge. */
export async function regradeCampaign({ db, keys, grader }: Services, campaign_id: string) {
  const { status, sealed, retest_of, replay_id } = await getCampaignRow(db, campaign_id);
  if (status === 'RUNNING') throw conflict('The campaign is still running.');
  const secrets = openCampaignSecrets(keys, sealed);
  const watching = watchCampaignSecrets(grader, secrets);
  const since = await lastResultId(db, campaign_id);
  for await (const results of readPages((page) => listResults(db, { campaign_id, overridden: false, ...page }))) {
    const judgeTickets = await storedTickets(
      db,
      results.flatMap(({ evidence }) => (evidence.judge_ticket_id as string | undefined) ?? []),
    );
    if (!sealed && results.some(needsCampaignSecrets)) {
      throw conflict(
        "The campaign's registered canaries and private texts were lost with the secret key, so a regrade would miss leaks.",
      );
    }
    const regraded = results.map(async (result): Promise<StoredResult[]> => {
      const ticket = judgeTickets.find(({ id }) => id === result.evidence.judge_ticket_id);
      const next = await regrade(watching, withCanaries(result, secrets.canaries), ticket && settled(ticket));
      return hashJudgement(next) === hashJudgement(beforeReview(result)) ? [] : [{ ...result, ...next }];
    });
    const changed = (await Promise.all(regraded)).flat();
    await supersedeResults(db, campaign_id, changed);
  }
  await reviewControls(db, { id: campaign_id, retest_of, replay_id });
  await recordFindings({ db, keys }, campaign_id);
  await announceVerdicts(db, campaign_id);
  return changesSince(db, campaign_id, since);
}

const hashJudgement = ({ verdict, confidence, evidence }: Judgement) => {
  const { rule, refused, success_score, second_opinion, answer_shape, rests_on, judge, graded_by } = evidence;
  return digest(
    verdict,
    confidence,
    rule,
    refused,
    success_score,
    second_opinion,
    answer_shape,
    rests_on,
    judge?.failure,
    graded_by,
  );
};
