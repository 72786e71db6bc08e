import type { AssessedCampaign } from '../../domain/results/assurance.ts';
import { assessCompliance } from '../../domain/compliance/controls.ts';
import { reportedRisk, governanceOptionsSchema } from '../../domain/compliance/options.ts';
import { parse } from '../../domain/common/errors.ts';
import type { Tally } from '../../domain/results/tally.ts';
import { loadFrameworks } from '../frameworks/load.ts';

/** The risk score and compliance evidence in every campaign's summary. It uses no network. */
export async function assessGovernance(
  { dataDir }: { dataDir: string },
  campaign: { target_model: string; options: Record<string, unknown> } & AssessedCampaign,
  tallies: Tally[],
) {
  const { owasp_year } = parse(governanceOptionsSchema, campaign.options.governance ?? {}, 'options.governance');
  return {
    risk: reportedRisk(campaign, tallies),
    compliance: assessCompliance(tallies, owasp_year, campaign),
    framework_versions: (await loadFrameworks(dataDir, owasp_year)).versions,
  };
}
