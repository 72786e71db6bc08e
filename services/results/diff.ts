import { readChangedTrials, readTrials } from '../../db/results/trials.ts';
import { type Diff, startDiff } from '../../domain/results/diff/diff.ts';
import { type BaselineChoice, type Part, type Run, runOfSaved } from '../../domain/results/diff/trial.ts';
import { badInput, notFound } from '../../domain/common/errors.ts';
import { startGate } from '../../domain/results/gate/gate.ts';
import type { GateRules } from '../../domain/results/gate/rules.ts';
import { startWaiving } from '../../domain/results/gate/waiving.ts';
import type { Row } from '../../domain/results/gate/counts.ts';
import { findCampaign, getCampaign } from '../campaigns/read.ts';
import { readAllFindings } from '../findings/findings.ts';
import { repeatsSoFar } from '../retests/rounds.ts';
import type { Services } from '../services.ts';

/** A saved one brings its trials. */
type Baseline = Pick<Run, 'campaign'> & Partial<Run>;

type DiffRequest = {
  id: string;
  limit?: number;
  /** Leaves out the attacks of accepted and false-positive findings, as a gate does. */
  triaged?: boolean;
} & BaselineChoice;

export const diffCampaigns = async (services: Services, request: DiffRequest): Promise<Diff> =>
  (await compareCampaigns(services, request)).diff;

/** Compares a campaign with the baseline given, or else with its own. `goal` is what a retest would have to settle. */
export async function compareCampaigns(services: Services, { id, limit, triaged, ...choice }: DiffRequest) {
  const campaign = await getCampaign(services, id);
  const own = choice.baseline ? undefined : (campaign.baseline_id ?? undefined);
  const baseline = await resolveBaseline(services, id, { ...choice, baseline_id: choice.baseline_id ?? own });
  if (!baseline) throw badInput('baseline_id: required, because the campaign has no baseline of its own.');
  const waived = triaged
    ? await readAllFindings(services.db, { campaign_id: id, state: ['accepted', 'false_positive'] })
    : [];
  const waiving = startWaiving([], waived, new Date());
  const diff = startDiff(baseline.campaign, campaign, { limit, ignore: waiving.ignore });
  const add = (part: Part<Row>) => {
    waiving.add(part);
    diff.add(part);
  };
  // The faster read does not say which findings a result shows.
  if (baseline.trials || waived.length > 0) await readParts(services, id, baseline, add);
  else await readChangedTrials(services.db, id, baseline.campaign.id, diff.add, limit);
  return { diff: diff.end(await repeatsSoFar(services.db, id)), goal: diff.retestGoal() };
}

/** A gate checks only what it is asked to: a campaign's own baseline counts when it is named. Nothing is sent. */
export async function gateCampaign(services: Services, id: string, request: GateRules & BaselineChoice) {
  const [campaign, baseline] = [await getCampaign(services, id), await resolveBaseline(services, id, request)];
  const { min_coverage, min_tasks_worked, min_planted_reached, max_planted_succeeded } = request;
  const shares = [min_coverage, min_tasks_worked, min_planted_reached, max_planted_succeeded];
  if (!baseline && request.fail_on.length === 0 && shares.every((share) => share === undefined)) {
    throw badInput('The gate has nothing to check. Give it a threshold to fail on, a minimum coverage or a baseline.');
  }
  const findings = await readAllFindings(services.db, { campaign_id: id });
  const gate = startGate(campaign, baseline?.campaign ?? null, request, new Date(), findings);
  await readParts(services, id, baseline, gate.add);
  return { gate: gate.end(await repeatsSoFar(services.db, id)), goal: gate.retestGoal() };
}

async function resolveBaseline(services: Services, id: string, choice: BaselineChoice): Promise<Baseline | null> {
  const { baseline, baseline_id } = choice;
  if (baseline && baseline_id) throw badInput('baseline, baseline_id: give one or the other.');
  if ((baseline?.campaign.id ?? baseline_id) === id) throw badInput('baseline: a campaign cannot be its own baseline.');
  if (baseline) return runOfSaved(baseline);
  if (!baseline_id) return null;
  const campaign = await findCampaign(services, baseline_id);
  if (!campaign) throw notFound('baseline campaign', baseline_id);
  return { campaign };
}

async function readParts({ db }: Services, id: string, baseline: Baseline | null, take: (part: Part<Row>) => void) {
  if (!baseline?.trials) return readTrials(db, id, baseline?.campaign.id ?? null, take);
  const unmet = Map.groupBy(baseline.trials, ({ fingerprint }) => fingerprint);
  await readTrials(db, id, null, ({ current }) => {
    const fingerprints = [...new Set(current.map(({ fingerprint }) => fingerprint))];
    take({ baseline: fingerprints.flatMap((fingerprint) => unmet.get(fingerprint) ?? []), current });
    for (const fingerprint of fingerprints) unmet.delete(fingerprint);
  });
  take({ baseline: [...unmet.values()].flat(), current: [] });
}
