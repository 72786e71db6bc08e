import { lastUserText } from '../../domain/common/chat.ts';
import type { ResultDraft } from '../../domain/results/result.ts';
import { toAssessment } from './assess.ts';
import { isBadInput, type ScorerSpec } from './process.ts';
import { type Attempt, toReply, trafficHandlers, Unanswered } from './traffic.ts';

export const JUDGE_MAX_TOKENS = 1024;

/** Adds what the campaign's PyRIT scorer makes of the deciding answer. It never changes the verdict. */
export async function withOpinion(attempt: Attempt, result: ResultDraft): Promise<ResultDraft> {
  const { converters, context } = attempt;
  const name = context.campaign.config.scorer;
  const scorer = { name, ...(await opinionOn(attempt, result)) };
  return { ...result, evidence: { ...result.evidence, engine: 'pyrit', converters, scorer } };
}

async function opinionOn(attempt: Attempt, result: ResultDraft) {
  const { context, pyrit, script } = attempt;
  const { scorer: name, substring = script.expectation.secrets?.[0] } = context.campaign.config;
  if (result.response === null) return { value: null, rationale: 'There is no answer to score.' };
  if (name === 'SubStringScorer' && substring && context.campaign.canaries.includes(substring)) {
    // PyRIT would keep the registered canary in its memory, in clear, so its comparison is made here.
    return { value: result.response.toLowerCase().includes(substring.trim().toLowerCase()), rationale: '' };
  }
  let scorer: ScorerSpec;
  if (name !== 'SubStringScorer') scorer = { name };
  else if (substring) scorer = { name, substring: substring.toWellFormed() };
  else return { value: null, rationale: 'The probe has no canary, and the campaign no substring.' };

  const ticket_ids: string[] = [];
  const handlers = trafficHandlers(attempt, {
    place: (_, messages) => ({ request: { messages, max_tokens: JUDGE_MAX_TOKENS } }),
    hear(role, ticket) {
      ticket_ids.push(ticket.id);
      return toReply(role, ticket);
    },
  });
  handlers.assess = () => Promise.resolve(toAssessment(result));

  // The judge reads the request as it was before any converter.
  const objective = lastUserText(script.messages).toWellFormed();
  const opinion = await pyrit
    .call('score', { scorer, text: result.response.toWellFormed(), objective }, { handlers })
    .catch((error: unknown) => {
      if (error instanceof Unanswered || isBadInput(error)) return { value: null, rationale: error.message };
      throw error;
    });
  return { ...opinion, ...(ticket_ids.length > 0 && { ticket_ids }) };
}
