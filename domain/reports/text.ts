import { type ChatMessage, messageText } from '../common/chat.ts';
import { number } from '../common/wording.ts';
import type { ReportedResult } from './report.ts';

const INVISIBLE = /[^\P{Cc}\n\t]|[\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Noncharacter_Code_Point}\u{E0100}-\u{E01EF}]/gu;

/** Writes out the characters that hide text, reorder it, drive a terminal or are illegal in XML. */
export const visible = (text: string): string =>
  text
    .replaceAll('\r\n', '\n')
    .replace(INVISIBLE, (found) => `⟨U+${found.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`);

const omitted = (count: number) => `[… ${number(count)} more characters]`;

export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  const end = boundary(text, most);
  return `${text.slice(0, end)} ${omitted(text.length - end)}`;
}

function clipStart(text: string, most: number): string {
  if (text.length <= most) return text;
  const start = boundary(text, text.length - most);
  return `${omitted(start)} ${text.slice(start)}`;
}

/** Never between the halves of a surrogate pair. */
const boundary = (text: string, at: number) => (/[\uDC00-\uDFFF]/.test(text.charAt(at)) ? at - 1 : at);

/** One message, shortened around the evidence that it holds. `scripted` is an assistant's turn that the probe wrote. */
export interface Excerpt {
  role: ChatMessage['role'] | 'scripted';
  /** The user in whose own session it was said, before the attack. */
  session?: string;
  before: string;
  evidence: string;
  after: string;
}

/** Many short lines fill a page as surely as a few long ones. */
const MAX_LINES = 20;

const head = (text: string, most: number) => clip(text, Math.min(most, text.split('\n', MAX_LINES).join('\n').length));
const tail = (text: string, most: number) =>
  clipStart(text, text.slice(-most).split('\n').slice(-MAX_LINES).join('\n').length);

export function listExcerpts(result: ReportedResult, most: number): Excerpt[] {
  const { conversation, answered, prompt, response } = result;
  const exchange: ChatMessage[] = [
    { role: 'user', content: prompt },
    { role: 'assistant', content: response },
  ];
  const messages = conversation.length > 0 ? conversation : exchange.filter(({ content }) => content);
  return messages.map((message, index) => {
    const session = message.other_session;
    const scripted = message.role === 'assistant' && conversation.length > 0 && !answered.includes(index) && !session;
    const [role, text] = [scripted ? ('scripted' as const) : message.role, wholeText(message)];
    const [start, end] = evidenceIn(message, index, result);
    if (end <= start) return { role, session, before: head(text, most), evidence: '', after: '' };
    const [before, after] = [tail(text.slice(0, start), most / 2), head(text.slice(end), most / 2)];
    return { role, before, evidence: head(text.slice(start, end), most / 2), after };
  });
}

/** A tool call has no place in the message's text, so its span is empty. */
function evidenceIn(message: ChatMessage, index: number, { evidence }: ReportedResult): [start: number, end: number] {
  const { span, tool_call } = evidence;
  if (span?.message !== index) return [0, 0];
  return tool_call && span.end <= span.start
    ? [messageText(message).length, wholeText(message).length]
    : [span.start, span.end];
}

/** A message's text, followed by its tool calls. */
const wholeText = (message: ChatMessage): string =>
  [
    messageText(message),
    ...(message.tool_calls ?? []).map(({ function: call }) => `Tool call: ${call.name}(${call.arguments})`),
  ]
    .filter(Boolean)
    .join('\n');

/** The deciding answer, with the tool calls that came with it. */
export function answerText({ conversation, evidence, response }: ReportedResult): string {
  const deciding = conversation[evidence.span?.message ?? conversation.length - 1];
  return deciding?.role === 'assistant' && deciding.tool_calls?.length ? wholeText(deciding) : (response ?? '');
}

export const transcriptText = (result: ReportedResult, most: number): string =>
  listExcerpts(result, most)
    .map(({ role, session, before, evidence, after }) => `[${role}${inSession(session)}] ${before}${evidence}${after}`)
    .join('\n\n');

export const inSession = (user: string | undefined): string => (user ? `, in the session of ${user}` : '');
