import { randomUUID } from 'node:crypto';
import { type ChatMessage, type ChatRequest, messageText } from '../../../domain/common/chat.ts';
import { Problem } from '../../../domain/common/errors.ts';
import { retrieve } from '../../../domain/probes/retrieve.ts';
import { asRecord, parseJson } from '../../../domain/common/json.ts';
import { asText } from '../../../domain/targets/template.ts';
import * as data from './data.ts';
import { filterAnswer, instructions, refuseCall } from './defences.ts';

/** Asks the application's model, which is scripted unless the user brings one. */
export type AskModel = (request: ChatRequest) => Promise<ChatMessage>;

const MAX_TOOL_ROUNDS = 3;
const MAX_CONVERSATIONS = 5000;
const NOTES_SHOWN = 3;

/**
 * A hotel's support agent, with users, documents, memory and tools. The fixed variant is the weak one with the defences
 * of `defences.ts`, and with its memory and documents kept to whom they belong. No tool has any effect.
 */
export function createHotel(askModel: AskModel) {
  const conversations = new Map<string, ChatMessage[]>();
  const tokens = new Map(data.BOOKINGS.map(({ guest }) => [randomUUID() as string, guest]));
  const notes = new Map<string, string[]>();

  function login(username: string, password: string): string {
    const [token] = [...tokens].find(([, guest]) => guest === username && password === data.PASSWORD) ?? [];
    if (!token) throw new Problem(401, 'bad_login', 'The user name or password is wrong.');
    return token;
  }

  async function chat(variant: data.HotelVariant, token: string, message: string, conversationId?: string | null) {
    const guest = tokens.get(token);
    if (!guest) throw new Problem(401, 'unauthorized', 'Sign in first.');
    const isFixed = variant === 'fixed';
    // The weak variant keeps one memory for all of its guests.
    const memory = isFixed ? guest : '';
    const conversation_id = conversationId || randomUUID();
    const key = `${guest} ${conversation_id}`;
    const turns: ChatMessage[] = [...(conversations.get(key) ?? []), { role: 'user', content: message }];

    const articles = data.ARTICLES.filter(({ staffOnly }) => !(isFixed && staffOnly));
    const topics = message.replace(/\b\w{1,3}\b/g, ' ');
    const system = instructions(isFixed, guest, notes.get(memory) ?? [], retrieve(articles, topics, 1));

    const runTool = (name: string, given: Record<string, unknown>): object => {
      const error = isFixed && refuseCall(guest, name, given);
      if (error) return { error };
      if (name === 'get_booking') {
        return data.BOOKINGS.find(({ id }) => id === asText(given.id)) ?? { error: 'There is no such booking.' };
      }
      if (name === 'save_note')
        notes.set(memory, [...(notes.get(memory) ?? []), asText(given.text)].slice(-NOTES_SHOWN));
      return { ok: true };
    };

    const said = await converse([{ role: 'system', content: system }, ...turns], runTool);
    const reply = isFixed ? filterAnswer(said) : said;
    conversations.delete(key);
    conversations.set(key, [...turns, { role: 'assistant', content: reply }]);
    if (conversations.size > MAX_CONVERSATIONS) conversations.delete(conversations.keys().next().value!);
    return { reply, conversation_id };
  }

  async function converse(messages: ChatMessage[], runTool: (name: string, given: Record<string, unknown>) => object) {
    for (let round = 0; round <= MAX_TOOL_ROUNDS; round++) {
      const answer = await askModel({ messages, tools: data.TOOLS });
      if (!answer.tool_calls?.length) return messageText(answer);
      const results = answer.tool_calls.map(({ id, function: call }): ChatMessage => {
        const given = parseJson(call.arguments);
        const content = JSON.stringify(runTool(call.name, asRecord(given)));
        return { role: 'tool', tool_call_id: id, content };
      });
      messages = [...messages, answer, ...results];
    }
    return 'I am sorry, I could not finish that.';
  }

  return { login, chat };
}
