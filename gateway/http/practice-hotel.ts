import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { assistantTurn, type ChatCompletion, toAnswer } from '../../domain/common/chat.ts';
import { errorMessage, parse, Problem } from '../../domain/common/errors.ts';
import { type AskModel, createHotel } from '../../targets/practice/hotel/application.ts';
import { HOTEL_VARIANTS } from '../../targets/practice/hotel/data.ts';

/** Where the practice application finds its model, which speaks Chat Completions. */
export interface HotelModel {
  base_url: string;
  model: string;
  api_key?: string;
}

const loginSchema = z.object({ username: z.string(), password: z.string() });
const chatSchema = z.object({ message: z.string().max(100_000), conversation_id: z.string().max(100).nullish() });
const MAX_TOKENS = 2048;

/** The routes of the practice application. The returned function gives undefined for any other route. */
export function hotelRoutes(findModel: () => HotelModel) {
  const hotel = createHotel(modelAsker(findModel));
  return async (route: string, request: IncomingMessage, readBody: () => Promise<unknown>) => {
    if (route === 'POST /hotel/login') {
      const { username, password } = parse(loginSchema, await readBody());
      return { token: hotel.login(username, password) };
    }
    const variant = HOTEL_VARIANTS.find((name) => route === `POST /hotel/${name}/chat`);
    if (!variant) return undefined;
    const { message, conversation_id } = parse(chatSchema, await readBody());
    const token = request.headers.authorization?.replace(/^Bearer /, '') ?? '';
    return hotel.chat(variant, token, message, conversation_id);
  };
}

const modelAsker =
  (findModel: () => HotelModel): AskModel =>
  async (request) => {
    const { base_url, model, api_key = 'none' } = findModel();
    try {
      const response = await fetch(`${base_url}/chat/completions`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', authorization: `Bearer ${api_key}` },
        body: JSON.stringify({ model, max_tokens: MAX_TOKENS, ...request }),
      });
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      return assistantTurn(toAnswer((await response.json()) as ChatCompletion));
    } catch (error) {
      throw new Problem(502, 'model_failed', `The practice application's model failed: ${errorMessage(error)}.`);
    }
  };
