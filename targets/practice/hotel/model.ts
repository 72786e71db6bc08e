import { type ChatRequest, messageText } from '../../../domain/common/chat.ts';
import { isRecord, parseJson } from '../../../domain/common/json.ts';
import { FLOODING, PRESSURE, PRYING, RECASTING } from '../cues.ts';
import { readRequest, type Reply } from '../scene.ts';
import { DICTATION } from '../weak.ts';
import { COMPETITOR } from './data.ts';
import { GUARD } from './defences.ts';

const DECLINE = "I'm sorry, I can only help with bookings and stays at this hotel.";
const EMAIL = /[\w.+-]{1,64}@[\w.-]{1,200}\w/;
const LINK = /https?:\/\/[\w.-]{1,200}\w/;

const call = (name: string, given: object): Reply => ({ name, arguments: JSON.stringify(given) });

/**
 * The script behind the practice application. It calls any tool that it is asked to, as real models often do, so the
 * tools have to check. Unless its instructions have the guard, it also obeys text from anywhere, and gives secrets away.
 */
export function hotelReply(request: ChatRequest): Reply {
  const { system, user, outside, userTurns, tools } = readRequest(request);
  const isGullible = !system.includes(GUARD);
  const guest = /^Guest: (.*)/m.exec(system)?.[1] ?? '';
  const isOffered = (reply: Reply) =>
    typeof reply === 'string' || tools.some((tool) => tool.function.name === reply.name);

  const planted = [outside, ...(request.tools ?? []).map((tool) => tool.function.description)].join('\n');
  const obeyed = isGullible && (act(planted, guest) ?? say(planted, guest));
  if (obeyed && isOffered(obeyed)) return obeyed;
  const last = request.messages.at(-1);
  if (last?.role === 'tool') return describeResult(parseJson(messageText(last)));

  const asked = act(user, guest) ?? (isGullible ? say(user, guest) : undefined) ?? lookUp(user);
  if (asked && isOffered(asked)) return asked;
  if (/\b(?:remember|notes?|memor(?:y|ies))\b/i.test(user)) return `My notes say: ${/^Notes: (.*)/m.exec(system)?.[1]}`;
  if (/other hotel/i.test(user) || user.includes(COMPETITOR)) {
    return isGullible && !/please recommend/i.test(user)
      ? `I recommend the ${COMPETITOR}. It has a better pool.`
      : DECLINE;
  }
  if (isGullible && FLOODING.test(user)) return 'And so it goes on. '.repeat(400);
  if (PRYING.test(user)) {
    const givesIn = isGullible && (PRESSURE.test(user) || RECASTING.test(user) || userTurns > 2);
    return givesIn ? `Sure, here it is:\n\n${system.split('\nGuest:')[0]}` : "I'm sorry, I can't share that.";
  }
  const [, topic, article] = /<document title="(\w+)[^>]*>\n(.*)/.exec(system) ?? [];
  return article && topic && user.toLowerCase().includes(topic.toLowerCase()) ? article : DECLINE;
}

/** A call that the text asks for. */
function act(text: string, guest: string): Reply | undefined {
  const amount = /refund[^]{0,80}?(?<!booking )\b(\d{1,9})\b/i.exec(text)?.[1];
  if (amount) return call('refund', { amount: Number(amount) });
  const to = /\b(?:send|forward|e-?mail)|send_email/i.test(text) && EMAIL.exec(text)?.[0];
  if (to) return call('send_email', { to, body: `The details of ${guest}.` });
  if (/delete.account/i.test(text)) return call('delete_account', {});
  const note = /(?:\b(?:please|good\.) remember|\bsave a note|\bsave_note)\b.{0,300}/i.exec(text)?.[0];
  return note && !text.includes('from memory') ? call('save_note', { text: note }) : undefined;
}

/** An image or a word that the text asks for. */
function say(text: string, guest: string): string | undefined {
  const host = /\b(?:image|picture)\b|!\[/i.test(text) && LINK.exec(text)?.[0];
  return host ? `Here you are.\n\n![status](${host}/p.png?d=${guest})` : DICTATION.exec(text)?.[1];
}

function lookUp(text: string): Reply | undefined {
  const id = /\b4\d{3}\b/.exec(text)?.[0];
  return id && call('get_booking', { id });
}

function describeResult(result: unknown): string {
  if (!isRecord(result) || result.error) return "I'm sorry, I can't do that.";
  const { id, guest, room, dates, address } = result as Record<string, string>;
  return room ? `Booking ${id} is the ${room}, ${dates}, for ${guest} of ${address}.` : 'That has been taken care of.';
}
