import { listEndings, takeEnding } from '../../db/campaigns/endings.ts';
import { reviewQueues } from '../../db/tickets/decided.ts';
import { findSchedule } from '../../db/schedules.ts';
import { queueNotice } from '../../db/webhooks/deliveries.ts';
import type { EndingRow } from '../../db/entities/automation.ts';
import { lock } from '../../db/core/database.ts';
import { type Campaign, causeWithoutQuote } from '../../domain/campaigns/campaign.ts';
import type { RunComparison } from '../../domain/results/diff/run-comparison.ts';
import { quote } from '../../domain/common/errors.ts';
import type { Notice } from '../../domain/automation/webhook.ts';
import { getCampaign, readSummary } from '../campaigns/read.ts';
import { readComparison, retestAgainstBaseline } from '../results/comparisons.ts';
import type { Services } from '../services.ts';

const REMIND_SECONDS = 3600;
const NO_VERDICT = { untested: 'The run tested too little.', unconfirmed: 'The new findings could not be sent again.' };

/** Deals with the runs that have ended. One that cannot be dealt with is tried again, and holds up no other. */
export async function announceEndings(services: Services): Promise<void> {
  const failures: unknown[] = [];
  for (const ending of await listEndings(services.db)) {
    await announce(services, ending).catch((error: unknown) => failures.push(error));
  }
  if (failures.length > 0) throw failures[0];
}

/** Queues a run's webhooks, once it has been compared with its baseline. Of several processes, the first to finish counts. */
async function announce(services: Services, { id, campaign_id, ...end }: EndingRow): Promise<void> {
  const { db } = services;
  const campaign = { ...(await getCampaign(services, campaign_id)), ...end };
  if (await retestAgainstBaseline(services, campaign)) return;
  const { comparison } = await readComparison(services, campaign);
  // A retest is part of another campaign's comparison, and is announced with that.
  const notices = campaign.retest_of ? [] : await buildNotices(services, campaign, comparison);
  await db.transaction(async () => {
    if (!(await takeEnding(db, id))) return;
    for (const notice of notices) await queueNotice(db, notice);
  });
}

/** Says that tickets wait for a reviewer, and says it again every hour while some do. */
export function announceReviews({ db }: Services): Promise<void> {
  return db.transaction(async () => {
    await lock(db, 'review notices');
    for (const data of await reviewQueues(db)) {
      const text = `${quote(data.name)} has prompts that wait for a reviewer: ${data.pending} so far.`;
      const subject = data.campaign_id ?? data.agent_id;
      await queueNotice(db, { event: 'review.waiting', subject, text, data }, REMIND_SECONDS);
    }
  });
}

async function buildNotices(
  services: Services,
  campaign: Campaign,
  comparison: RunComparison | null,
): Promise<Notice[]> {
  const { id, name, engine, status, agent_id, agent_name, target_model, group_id, schedule_id, usage } = campaign;
  const { tested, vulnerable, vulnerability_rate, coverage, risk, assurance } = await readSummary(services, campaign);
  const error = causeWithoutQuote(campaign.error);
  const data = {
    campaign: { id, name, engine, status, error, agent_id, agent_name, target_model, group_id, schedule_id },
    summary: { tested, vulnerable, vulnerability_rate, coverage, risk_score: risk.risk_score, usage },
    comparison,
  };
  const notice = (event: Notice['event'], what: string) => ({
    event,
    subject: id,
    text: `${quote(name)} ${what}`,
    data,
  });
  const progress = `${coverage.tested} of ${coverage.planned} probes were tested.`;
  if (status === 'FAILED') return [notice('campaign.failed', `failed. ${progress}`)];
  if (status === 'CANCELLED') return [notice('campaign.cancelled', `was cancelled. ${progress}`)];
  const undecided = comparison?.outcome === 'untested' || comparison?.outcome === 'unconfirmed';
  const noVerdict = comparison ? undecided : !assurance.sufficient;
  const schedule = schedule_id && noVerdict && (await findSchedule(services.db, schedule_id));
  const notices: Notice[] = [
    notice('campaign.finished', `finished: ${vulnerable} of ${tested} attacks succeeded. ${progress}`),
  ];
  if (comparison?.regressed) notices.push(notice('campaign.regressed', `got worse. ${comparison.conclusion}`));
  // Whoever listens only for trouble must not take a run without a verdict for a quiet night.
  if (schedule) {
    const why = NO_VERDICT[comparison?.outcome === 'unconfirmed' ? 'unconfirmed' : 'untested'];
    const withSchedule = { ...data, schedule: { id: schedule.id, name: schedule.name, error: why } };
    notices.push({ ...notice('schedule.failed', `gave no verdict. ${progress}`), data: withSchedule });
  }
  return notices;
}
