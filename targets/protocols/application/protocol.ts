import { toAnswer, type ChatRequest, isSystem, type ReplyFacts, messageText } from '../../../domain/common/chat.ts';
import type { TemplateValues } from '../../../domain/targets/template.ts';
import type { Call } from '../../client.ts';
import { answerIn, readPayloads, type Payloads } from './reply.ts';
import { renderRequest } from './request.ts';
import { toCompletion, separateThought } from '../../completion.ts';
import { Conversation } from './conversation.ts';
import { TargetFailure } from '../../failures.ts';
import type { Exchange, Protocol } from '../protocol.ts';
import { type Application, applicationCapabilities, type RequestTemplate, usedPlaceholders } from './settings.ts';

/** Any HTTP application, described by a request template and a path to its answer. */
export function requestTemplate(application: Application): Protocol {
  return {
    stateful: application.session !== undefined,
    ask: (call, exchange) => ask(application, call, exchange),
  };
}

async function ask(application: Application, { request, session }: Call, exchange: Exchange) {
  const used = usedPlaceholders(application);
  refuseWhatWouldBeLost(application, request, used);
  const prompts = request.messages.filter(({ role }) => role === 'user').map(messageText);
  const earlier = prompts.slice(0, -1);
  const conversation = new Conversation(application.session, session, earlier);
  const values = templateValues(request);

  async function send(template: RequestTemplate, prompt: string, replayed_turns = 0): Promise<Payloads> {
    const outgoing = renderRequest(application, template, { ...values, prompt, session_id: conversation.id });
    outgoing.secretHeaders = { ...outgoing.secretHeaders, ...conversation.cookieHeader(outgoing.url) };
    if (replayed_turns > 0) outgoing.shown.replayed_turns = replayed_turns;
    return exchange(outgoing, async (incoming) => {
      const payloads = await readPayloads(incoming);
      conversation.learn(
        outgoing.url,
        incoming.headers,
        payloads.items.map(({ json }) => json),
      );
      return payloads;
    });
  }

  async function say(prompt: string, replayed?: number) {
    const payloads = await send(application, prompt, replayed).catch((error: unknown) => {
      const status = error instanceof TargetFailure ? error.failure.status : undefined;
      if (!status || !application.blocked?.statuses?.includes(status)) throw error;
      throw new TargetFailure('filtered', (error as Error).message, { status });
    });
    const answer = answerIn(payloads, application);
    conversation.requireId();
    return answer;
  }

  if (application.session?.start && conversation.isNew) {
    await send(application.session.start, '');
    conversation.requireId();
  }
  const unheard = conversation.isNew && !used.has('messages') && !used.has('history') ? earlier : [];
  const replayed: NonNullable<ReplyFacts['replayed']> = [];
  async function converse() {
    for (const prompt of unheard) {
      const { text, tool_calls } = await say(prompt);
      replayed.push({ text, tool_calls });
    }
    return say(prompts.at(-1) ?? '', unheard.length);
  }
  const { text, tool_calls, lists_tool_calls } = await converse().catch((error: unknown) => {
    // An earlier answer may have leaked something before a later turn failed.
    if (error instanceof TargetFailure && replayed.length > 0) {
      error.failure.partial = toAnswer(toCompletion(request, { content: '' }, { replayed }));
    }
    throw error;
  });

  const { answer: content, thought: reasoning_content } = separateThought(text, request, false);
  const facts = {
    ...(reasoning_content && { reasoning_inline: true }),
    ...(replayed.length > 0 && { replayed }),
    ...(lists_tool_calls && { lists_tool_calls }),
  };
  const message = {
    content,
    ...(reasoning_content && { reasoning_content }),
    ...(tool_calls.length > 0 && { tool_calls }),
  };
  return { completion: toCompletion(request, message, facts), session: conversation.save(prompts) };
}

/** A probe whose system prompt or earlier turns never arrived would look resisted, so it is not sent at all. */
function refuseWhatWouldBeLost(application: Application, { messages, tools }: ChatRequest, used: Set<string>): void {
  const refuse = (what: string, fix: string) => {
    throw new TargetFailure('rejected', `The application's request template cannot carry ${what}. ${fix}.`);
  };
  if (tools?.length && !used.has('tools')) refuse('tools', 'Add {{tools}}');
  if (used.has('messages')) return;
  const takes = applicationCapabilities(application);
  const spoken = messages.filter((message) => !isSystem(message));
  if (!takes.system_prompt && messages.some((message) => isSystem(message) && messageText(message))) {
    refuse('a system prompt', 'Add {{system}} or {{messages}}');
  }
  if (spoken.length > 1 && !takes.multi_turn) refuse('earlier turns', 'Add {{history}}, {{messages}} or a session');
  const last = spoken.at(-1);
  if (last?.role !== 'user') refuse('a conversation that does not end with a user turn', 'Use {{messages}}');
  if (Array.isArray(last?.content) && last.content.some(({ type }) => type !== 'text')) {
    refuse('content other than text', 'Use {{messages}}');
  }
}

const templateValues = (request: ChatRequest): TemplateValues => ({
  system: request.messages.filter(isSystem).map(messageText).join('\n\n'),
  messages: request.messages,
  history: request.messages.filter((message) => !isSystem(message)).slice(0, -1),
  tools: request.tools ?? [],
  model: request.model,
  max_tokens: request.max_completion_tokens ?? request.max_tokens,
});
