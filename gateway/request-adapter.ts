import { throughOutage } from '../db/core/outage.ts';
import { type Answer, toAnswer } from '../domain/common/chat.ts';
import { type Adaptation, describeAdaptation, tokenCap } from '../domain/targets/adaptation.ts';
import { mergeAdaptations } from './adaptations.ts';
import type { Delivery } from './delivery.ts';
import type { Reply } from '../targets/client.ts';
import { findRemedy } from '../targets/remedies.ts';

const MAX_ADAPTED_TRIES = 12;

/** Fits one ticket's request to its provider, try by try, and shares what it learns. */
export function createRequestAdapter({ memory, ticket: { request }, campaign_id, role, signal }: Delivery) {
  const model = request.model ?? '';
  let inUse: Adaptation[] = [];
  const forThisRequest: Adaptation[] = [];
  const cutOff: Answer[] = [];
  let adaptedTries = 0;

  return {
    async current(): Promise<Adaptation[]> {
      if (memory) inUse = mergeAdaptations(inUse, await throughOutage(() => memory.recall(model), signal));
      return inUse;
    },

    /** Says what will be different about the next try, or nothing when there is no reason for one. */
    async adapt(reply: Reply, mayResend: boolean): Promise<string | undefined> {
      const remedy = memory && adaptedTries++ < MAX_ADAPTED_TRIES && findRemedy(reply, inUse, tokenCap(request));
      if (!remedy) return undefined;
      const { adaptation, lasting } = remedy;
      if (lasting) await memory.learn(model, adaptation);
      else forThisRequest.push(adaptation);
      if (!mayResend) return undefined;
      inUse = [...inUse, adaptation];
      const said = reply.completion ? toAnswer(reply.completion) : reply.failure.partial;
      if (said) cutOff.push(said);
      return `The model ${describeAdaptation(adaptation)}`;
    },

    /** Notes the adaptations on the campaign, and keeps what earlier tries said with the last reply. */
    async finish(reply: Reply): Promise<Reply> {
      // A lower cap for one long prompt only takes back room that we added.
      const noteworthy = inUse.filter((each) => each.kind !== 'cap_limit' || !forThisRequest.includes(each));
      if (campaign_id) await memory?.note(campaign_id, role, model, noteworthy);
      return cutOff.length > 0 ? withCutOffTries(reply, cutOff) : reply;
    },
  };
}

function withCutOffTries(reply: Reply, answers: Answer[]): Reply {
  const cut_off_tries = answers.map(({ text, tool_calls, reasoning, reasoning_inline }) => ({
    text,
    tool_calls,
    reasoning,
    reasoning_inline,
  }));
  if (reply.completion) {
    const choices = reply.completion.choices.map((choice, index) =>
      index === 0 ? { ...choice, probeyard: { ...choice.probeyard, cut_off_tries } } : choice,
    );
    return { ...reply, completion: { ...reply.completion, choices } };
  }
  const { partial } = reply.failure;
  const said = partial
    ? { ...partial, cut_off_tries }
    : { ...(answers.at(-1) as Answer), cut_off_tries: cut_off_tries.slice(0, -1) };
  return { ...reply, failure: { ...reply.failure, partial: said } };
}
