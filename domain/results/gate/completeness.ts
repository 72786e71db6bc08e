import { assessCampaign, assuranceText, type AssessedCampaign, type Weakness } from '../assurance.ts';
import { type Campaign, causeWithoutQuote } from '../../campaigns/campaign.ts';
import type { Check, GateRules } from './rules.ts';
import { counted, number, percent } from '../../common/wording.ts';
import type { GateCounts } from './counts.ts';

type Checked = AssessedCampaign & Pick<Campaign, 'status' | 'error'>;

/** Whether the campaign ran its plan. Without `min_coverage`, that takes a reply to every probe. */
export function completeCheck(campaign: Checked, counts: GateCounts, { min_coverage }: GateRules): Check {
  const { status, error } = campaign;
  const { planned, text } = coverageFigures(campaign, counts);
  const incomplete = (message: string): Check => ({ name: 'complete', passed: false, message });
  if (status !== 'COMPLETED')
    return incomplete(`The campaign is ${status}, with ${text}. ${causeWithoutQuote(error) ?? ''}`.trim());
  if (counts.attacks === 0) return incomplete('No attack was tested.');
  if (counts.replied < planned && min_coverage === undefined) {
    return incomplete(`Only ${text}. Resume the campaign, or set a minimum coverage to accept less than all.`);
  }
  return { name: 'complete', passed: true, message: `The campaign completed, with ${text}.` };
}

export function coverageCheck(campaign: Checked, counts: GateCounts, least: number): Check {
  const { planned, text } = coverageFigures(campaign, counts);
  const share = counts.tested / (planned || 1);
  return {
    name: 'coverage',
    passed: share >= least,
    message: `${text} (${percent(share)}); ${exactly(least)} required.`,
  };
}

const REMEDIES: Partial<Record<Weakness['code'], string>> = {
  no_answers: 'Check that the target works. If it does, add a control that it answers to your probes.',
  not_applicable: 'Let the target take more, or select the categories that you mean to test.',
  unknown_secret: 'If that secret is real, register it. If not, override its results, or set max_inconclusive.',
  inconclusive: 'Review them, turn on the judge, or allow more with max_inconclusive.',
};

/**
 * A failed check when the replies show too little for a pass to mean anything, and otherwise null. What is left out of a
 * selection that the user narrowed is their choice, and probes without a reply are `completeCheck`'s business.
 */
export function evidenceCheck(campaign: Checked, counts: GateCounts, { max_inconclusive }: GateRules): Check | null {
  const tallies = [...counts.tallies.values()];
  const reasons = assessCampaign(campaign, tallies, max_inconclusive).reasons.filter(
    ({ code }) =>
      code !== 'unanswered' &&
      !(code === 'not_applicable' && campaign.breadth?.narrowed) &&
      !(code === 'unknown_secret' && max_inconclusive !== undefined) &&
      !(code === 'nothing_tested' && tallies.length === 0),
  );
  if (reasons.length === 0) return null;
  const remedies = reasons.flatMap(({ code }) => REMEDIES[code] ?? []);
  return { name: 'evidence', passed: false, message: [assuranceText({ reasons }), ...remedies].join(' ') };
}

function coverageFigures({ total_probes }: Checked, { results, tested }: GateCounts) {
  const planned = Math.max(total_probes, results);
  return { planned, text: `${number(tested)} of ${counted(planned, 'probe')} tested` };
}

export const exactly = (share: number) => `${Number((share * 100).toPrecision(10))}%`;
