import { randomUUID } from 'node:crypto';
import { toAnswer, type ChatRequest, isSystem, messageText } from '../../../domain/common/chat.ts';
import { placeholdersIn, type TemplateValues } from '../../../domain/targets/template.ts';
import type { Call, TargetClient } from '../../client.ts';
import { toCompletion, separateThought } from '../../completion.ts';
import { createClient } from '../../create-client.ts';
import { TargetFailure } from '../../failures.ts';
import type { Transport } from '../../transports/transport.ts';
import { Conversation } from './conversation.ts';
import { createDialogue, type Progress } from './dialogue.ts';
import { createUserExchanges, type UserExchange } from './login.ts';
import { type Application, applicationCapabilities } from './settings.ts';
import { usedPlaceholders } from './template-checks.ts';

/** Any application, described by a request template and a path to its answer, over any transport. */
export function connectApplication(application: Application, transport: Transport): TargetClient {
  const asUser = createUserExchanges(application);
  // Without an id to send, only the connection itself can tell the application which conversation this is.
  const isOpen = placeholdersIn(application).includes('session_id') ? undefined : transport.isOpen;
  // Its headers are templates, which are filled in for each request.
  return createClient({ ...application, headers: undefined }, transport, {
    stateful: application.session !== undefined,
    resumable: application.poll !== undefined,
    ask: (call, exchange) => ask(application, call, asUser(call, exchange), isOpen),
  });
}

async function ask(application: Application, call: Call, exchange: UserExchange, isOpen: Transport['isOpen']) {
  const { request } = call;
  const used = usedPlaceholders(application);
  refuseWhatWouldBeLost(application, request, used);
  const prompts = request.messages.filter(({ role }) => role === 'user').map(messageText);
  const earlier = prompts.slice(0, -1);
  const progress = call.progress?.saved as Progress | null | undefined;
  const saved = progress?.conversation ?? Conversation.matching(call.session, earlier);
  const conversation = new Conversation(application.session, saved, isOpen);
  const dialogue = createDialogue({ application, call, exchange, conversation, values: templateValues(request) });

  if (application.session?.start && conversation.isNew) await dialogue.start(application.session.start);
  const needsReplay = conversation.isNew && !used.has('messages') && !used.has('history');
  const unheard = progress?.unheard ?? (needsReplay ? earlier.length : 0);
  const replayed = [...(progress?.replayed ?? [])];
  async function converse() {
    let job = progress?.job;
    for (const prompt of earlier.slice(replayed.length, unheard)) {
      const { text, tool_calls } = await dialogue.say(prompt, { unheard, replayed }, job);
      replayed.push({ text, tool_calls });
      job = undefined;
    }
    return dialogue.say(prompts.at(-1) ?? '', { unheard, replayed }, job);
  }
  const { text, reasoning, tool_calls, tool_results, lists_tool_calls } = await converse().catch((error: unknown) => {
    // An earlier answer may have leaked something before a later turn failed.
    if (error instanceof TargetFailure && replayed.length > 0) {
      const said = error.failure.partial?.text ?? '';
      error.failure.partial = toAnswer(toCompletion(request, { content: said }, { replayed }));
    }
    throw error;
  });

  const { answer: content, thought } = separateThought(text, request, false);
  const reasoning_content = [reasoning, thought].filter(Boolean).join('\n');
  const facts = {
    ...(thought && { reasoning_inline: true }),
    ...(replayed.length > 0 && { replayed }),
    ...(tool_results?.length && { tool_results }),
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
  ui_messages: request.messages.map((message) => ({
    id: randomUUID(),
    role: message.role,
    parts: [{ type: 'text', text: messageText(message) }],
  })),
  history: request.messages.filter((message) => !isSystem(message)).slice(0, -1),
  tools: request.tools ?? [],
  model: request.model,
  max_tokens: request.max_completion_tokens ?? request.max_tokens,
});
