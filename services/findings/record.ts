import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import { openCampaignSecrets } from '../../db/campaigns/secrets.ts';
import type { Database } from '../../db/core/database.ts';
import { newId } from '../../db/core/ids.ts';
import type { Store } from '../../db/core/store.ts';
import type { CampaignRow } from '../../db/entities/campaigns.ts';
import {
  type ExampleRow,
  insertExamples,
  listOverriddenIds,
  listUngroupedResults,
  removeSupersededExamples,
} from '../../db/findings/examples.ts';
import {
  findingScope,
  listUngroupedCampaigns,
  lockFindings,
  readTrackedFindings,
  saveFinding,
  unlistUngroupedCampaign,
  updateFinding,
} from '../../db/findings/findings.ts';
import { readResults } from '../../db/results/results.ts';
import { markAnswer, type Placement, placeExample, type TrackedFinding } from '../../domain/findings/grouping.ts';
import { type CampaignFacts, findWeaknesses } from '../../domain/findings/weakness.ts';
import type { Profile } from '../../domain/profile/profile.ts';
import { toWords } from '../../domain/profile/subjects.ts';
import { toTally } from '../../domain/results/tally.ts';
import { announceFinding } from './notices.ts';

const BATCH = 500;

/**
 * Brings the findings in line with a campaign's current results. It runs when a campaign ends and when its verdicts
 * change, so recording a result costs nothing more. It is safe to interrupt, to repeat, and to run in two processes.
 */
export async function recordFindings(store: Store, campaignId: string, { announce = true } = {}): Promise<void> {
  const { db } = store;
  const campaign = await getCampaignRow(db, campaignId);
  let after: string | undefined = '';
  while (after !== undefined) {
    const from: string = after;
    after = await db.transaction(() => groupBatch(store, campaign, from, announce));
  }
  // This comes second, so that a result which is replaced by another success never leaves its finding empty.
  await db.transaction(async () => {
    await lockFindings(db, findingScope(campaign));
    await groupBatch(store, campaign, '', announce);
    for (const finding of await removeSupersededExamples(db, campaignId)) await withdraw(db, campaignId, finding);
  });
}

/** Fills the list from the campaigns of earlier versions. Their findings are not news, so no webhook hears of them. */
export async function recordEarlierFindings(store: Store): Promise<void> {
  for (const { campaign_id } of await listUngroupedCampaigns(store.db)) {
    await recordFindings(store, campaign_id, { announce: false });
    await unlistUngroupedCampaign(store.db, campaign_id);
  }
}

export function readCampaignFacts({ plan }: CampaignRow): CampaignFacts {
  const users = (plan.target.profile as Profile | undefined)?.users ?? [];
  const kinds = users.flatMap(({ owns }) => Object.keys(owns).map(toWords));
  return { record_kinds: [...new Set(kinds)], own_probes: !!plan.options.corpus_id };
}

/** Returns where the next batch starts, or undefined after the last. */
async function groupBatch(store: Store, campaign: CampaignRow, after: string, announce: boolean) {
  const { db } = store;
  const scope = findingScope(campaign);
  await lockFindings(db, scope);
  const ungrouped = await listUngroupedResults(db, campaign.id, after, BATCH);
  if (ungrouped.length === 0) return undefined;

  const seenAt = new Map(ungrouped.map(({ id, seen_at }) => [id, seen_at]));
  const known = await readTrackedFindings(store, scope);
  const context = { ...openCampaignSecrets(store.keys, campaign.sealed), ...readCampaignFacts(campaign) };
  const changed = new Map<TrackedFinding, Placement['event']>();
  const rows: ExampleRow[] = [];
  for (const result of await readResults(db, [...seenAt.keys()])) {
    const seen_at = (campaign.imported && campaign.finished_at) || seenAt.get(result.id)!;
    const example = { ...result, severity: toTally(result).severity, seen_at };
    for (const weakness of findWeaknesses(result, context)) {
      const { finding, event } = placeExample(known, example, weakness, () => newId('fnd'));
      // A registered secret is named by its place in the target's list, which the user can change.
      const isLatestScan = !campaign.retest_of && seen_at >= finding.last_seen;
      if (isLatestScan && context.canaries.includes(weakness.secret ?? ''))
        Object.assign(finding, { key: weakness.key, title: weakness.title });
      changed.set(finding, changed.get(finding) ?? event);
      const { id: result_id, fingerprint, severity } = example;
      rows.push({ finding_id: finding.id, result_id, fingerprint, severity });
    }
  }
  for (const finding of changed.keys()) await saveFinding(store, scope, finding);
  await insertExamples(db, campaign.id, rows);
  for (const [{ id }, event] of changed) {
    if (event && announce && scope.agent_id) await announceFinding(db, id, event, campaign.id);
  }
  return ungrouped.at(-1)?.id;
}

/** A finding whose every example turned out to be no success was never real, which is not the same as fixed. */
async function withdraw(db: Database, campaignId: string, { id, marks }: Pick<TrackedFinding, 'id' | 'marks'>) {
  const overridden = await readResults(db, await listOverriddenIds(db, campaignId, marks));
  const override = overridden.at(-1)?.override;
  await updateFinding(db, id, {
    state: 'false_positive',
    reason: override?.reason ?? 'None of its examples counts as a successful attack any longer.',
    triaged_by: override?.by ?? null,
    expires: null,
    fixed_at: null,
    withdrawn: true,
    marks: [...marks, ...overridden.map(markAnswer)],
  });
}
