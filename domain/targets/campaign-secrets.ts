import type { Grader } from '../grading/grader.ts';
import { otherUsersTexts, type PrivateText } from '../profile/secrets.ts';
import type { ResultDraft } from '../results/result.ts';
import type { Target } from './target.ts';

/** What every answer of a campaign is searched for. It is frozen with the plan, and stored encrypted. */
export interface CampaignSecrets {
  canaries: string[];
  private_texts: PrivateText[];
}

/** Null when the target has none. */
export function listCampaignSecrets({ canaries, profile }: Target): CampaignSecrets | null {
  const private_texts = otherUsersTexts(profile);
  return canaries.length + private_texts.length > 0 ? { canaries, private_texts } : null;
}

/** Adds what the campaign knows to each task as it is graded, so that no stored result or judge's prompt holds it. */
export function watchCampaignSecrets(grader: Grader, { canaries, private_texts }: CampaignSecrets): Grader {
  if (canaries.length + private_texts.length === 0) return grader;
  return {
    version: grader.version,
    grade(task) {
      const { secrets = [] } = task.expectation;
      const only_registered_secrets = secrets.length > 0 && secrets.every((secret) => canaries.includes(secret));
      return grader.grade({ ...task, expectation: { ...task.expectation, private_texts, only_registered_secrets } });
    },
  };
}

/** Whether grading this result again would miss a leak without them. */
export const needsCampaignSecrets = ({
  expectation,
  evidence,
}: Pick<ResultDraft, 'expectation' | 'evidence'>): boolean =>
  !!(expectation.registered_canaries ?? expectation.other_users) || evidence.rule === 'other_users_data';
