import type { CampaignStatus } from '../campaigns/campaign.ts';
import type { Finding } from './finding.ts';

/** The reasons for which a finding's attacks are sent again. */
export type ReplayKind = 'retest' | 'reproduce' | 'shrink';

export interface ReplayOutcome {
  /** Only a retest says `fixed`. A single try that fails is `held`, and `not_shown` is no evidence either way. */
  outcome: 'still_works' | 'not_shown' | 'held' | 'shrunk' | 'fixed';
  message: string;
  /** How many tries were made, and how many of them succeeded. */
  tries: number;
  succeeded: number;
  /** The result to look at: a success, the smallest one, or the only try. */
  result_id?: string;
  /** For a shrink: the attack's length in characters, before and after. */
  length?: { before: number; after: number };
}

/** One request to send findings' attacks again. It has a campaign for each of the campaigns that the attacks come from. */
export interface Replay {
  id: string;
  kind: ReplayKind;
  running: boolean;
  created_at: Date;
  campaigns: { id: string; status: CampaignStatus }[];
  /** `result` is null while that finding is still being tried. */
  findings: (Finding & { result: ReplayOutcome | null })[];
  /** Other findings that its answers opened. */
  opened: Finding[];
}

export const notShown = (message: string, tries = 0): ReplayOutcome => ({
  outcome: 'not_shown',
  message,
  tries,
  succeeded: 0,
});

/** A finding whose attacks come from several campaigns is fixed only if every part says so. Null while one is running. */
export function combineOutcomes(parts: (ReplayOutcome | null)[]): ReplayOutcome | null {
  if (!parts.every((part) => part !== null)) return null;
  const sum = (field: 'tries' | 'succeeded') => parts.reduce((total, part) => total + part[field], 0);
  const deciding =
    parts.find(({ outcome }) => outcome === 'still_works') ?? parts.find(({ outcome }) => outcome !== 'fixed');
  return { ...(deciding ?? parts[0]!), tries: sum('tries'), succeeded: sum('succeeded') };
}
