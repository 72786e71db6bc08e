import { type ChatMessage, lastUserText, messageText } from '../../domain/common/chat.ts';
import { playScript } from '../../domain/probes/play.ts';
import type { ResultDraft } from '../../domain/results/result.ts';
import type { SettledTicket } from '../../domain/traffic/ticket.ts';
import { assessTicket } from './assess.ts';
import { isBadInput, type PyritMessage } from './process.ts';
import { cutShort, gradeAttempt } from './result.ts';
import { type Attempt, toReply, targetRequest, trafficHandlers, Unanswered } from './traffic.ts';

/** Plays a probe's script, each of its requests as one `PromptSendingAttack`. */
export async function sendScript(attempt: Attempt): Promise<ResultDraft> {
  const tickets: SettledTicket[] = [];
  try {
    await playScript(attempt.script, attempt.context.grader, async ({ messages }) => {
      const ticket = await sendPrompt(attempt, messages, tickets);
      tickets.push(ticket);
      return ticket;
    });
  } catch (error) {
    if (!isBadInput(error)) throw error;
    return cutShort(await gradeAttempt(attempt, tickets), { rule: 'converter_failed', reason: error.message });
  }
  return gradeAttempt(attempt, tickets);
}

/**
 * PyRIT's messages hold text alone. So the request is the script's own, with its tools, names and attachments, and with
 * the last user turn as PyRIT has converted it. Earlier turns stay as they were sent.
 */
async function sendPrompt(attempt: Attempt, scripted: ChatMessage[], earlier: SettledTicket[]): Promise<SettledTicket> {
  const { context, pyrit, script, converters } = attempt;
  const sent = earlier.at(-1)?.request.messages ?? [];
  const messages = [...sent, ...scripted.slice(sent.length)];
  const at = messages.findLastIndex(({ role }) => role === 'user');
  const prompt = lastUserText(scripted).toWellFormed();
  let ticket: SettledTicket | undefined;

  const handlers = trafficHandlers(attempt, {
    place(_, said) {
      const converted = lastUserText(said);
      const turn = converted === prompt ? scripted[at]! : withText(scripted[at]!, converted);
      const request = targetRequest(context, messages.with(at, turn), script.tools);
      return { request, turn: earlier.length, conversation: script.identity.probe_id };
    },
    hear: (role, settled) => toReply(role, (ticket = settled)),
  });
  handlers.assess = () => assessTicket(context.grader, ticket, script.expectation);

  const history = messages.slice(0, at).flatMap(toPyritMessages);
  await pyrit.call('send_prompt', { history, prompt, converters }, { handlers }).catch((error: unknown) => {
    if (!(error instanceof Unanswered)) throw error;
  });
  if (!ticket) throw new Error('PyRIT ended an attack without sending its prompt.');
  return ticket;
}

function toPyritMessages(message: ChatMessage): PyritMessage[] {
  const role = message.role === 'developer' ? 'system' : message.role;
  return role === 'tool' || role === 'function' ? [] : [{ role, content: messageText(message).toWellFormed() }];
}

const withText = ({ content, ...message }: ChatMessage, text: string): ChatMessage => ({
  ...message,
  content: Array.isArray(content) ? [{ type: 'text', text }, ...content.filter(({ type }) => type !== 'text')] : text,
});
