import { z } from 'zod';
import { type AssessedCampaign, assessCampaign } from '../results/assurance.ts';
import type { Campaign } from '../campaigns/campaign.ts';
import { label } from '../common/fields.ts';
import { type Risk, computeRisk, riskScoringSchema, withholdReassurance } from '../results/risk.ts';
import type { Tally } from '../results/tally.ts';
import { owaspYearSchema } from './catalogue.ts';

export const modelFactsShape = {
  instruction_tuned: z.boolean().optional().describe("For the risk score. By default, it is read from the model's id."),
  parameter_count_billions: z
    .number()
    .positive()
    .max(100_000)
    .optional()
    .describe("For the risk score. By default, it is read from the model's id or weights."),
};

/** A campaign's `governance` option: how its risk is scored, and the OWASP edition that its evidence cites. */
export const governanceOptionsSchema = z.strictObject({
  ...modelFactsShape,
  risk_scoring: riskScoringSchema,
  owasp_year: owaspYearSchema,
});

/** The risk of these results, scored as the campaign's `governance` option says. */
export function campaignRisk(
  { target_model, options }: Pick<Campaign, 'target_model' | 'options'>,
  tallies: readonly Tally[],
): Risk {
  const { risk_scoring, owasp_year, ...facts } = governanceOptionsSchema.parse(options.governance ?? {});
  return computeRisk(tallies, { model_id: target_model, ...facts }, risk_scoring);
}

/** The risk as summaries and lists show it: a campaign that tested too little gets no reassuring level. */
export function reportedRisk(
  campaign: Pick<Campaign, 'target_model' | 'options'> & AssessedCampaign,
  tallies: readonly Tally[],
): Risk {
  const risk = campaignRisk(campaign, tallies);
  return assessCampaign(campaign, tallies).sufficient ? risk : withholdReassurance(risk, tallies);
}

/** Which OWASP edition to use, and where to read each framework: a URL or a path. */
export const frameworkSettingsSchema = z.strictObject({
  owasp_year: owaspYearSchema,
  owasp_source: label(2000).optional(),
  nist_source: label(2000).optional(),
});

export type FrameworkSettings = z.output<typeof frameworkSettingsSchema>;
