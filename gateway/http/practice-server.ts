import { type IncomingMessage, type ServerResponse, createServer } from 'node:http';
import type { ChatRequest } from '../../domain/common/chat.ts';
import { Problem, errorMessage, parse } from '../../domain/common/errors.ts';
import { PRACTICE_VARIANTS, practiceAnswer, practiceModel } from '../../targets/practice/answer.ts';
import { chatRequestSchema } from './chat-request.ts';
import { sendJson } from './routes.ts';
import { jsonBodyReader } from './json-body.ts';
import { listen } from './listen.ts';
import { type HotelModel, hotelRoutes } from './practice-hotel.ts';
import { toChunks, openAiError } from './replies.ts';

/**
 * Serves the practice models on loopback, OpenAI-style at a `url` that ends in `/v1`, and the practice application
 * under `origin`. The application uses the scripted model here unless it is given another. Port 0 takes a free port.
 */
export async function startPracticeServer(port: number, hotelModel?: HotelModel) {
  const hotel = hotelRoutes(
    (): HotelModel => hotelModel ?? { base_url: `${origin}/v1`, model: practiceModel('hotel') },
  );
  const server = createServer((request, response) => {
    serve(request, response, hotel).catch((error: unknown) => {
      const problem = error instanceof Problem ? error : new Problem(500, 'internal', errorMessage(error));
      sendJson(response, problem.status, openAiError(problem));
    });
  });
  const { url: origin, close } = await listen(server, '127.0.0.1', port);
  return { url: `${origin}/v1`, origin, close };
}

const readBody = jsonBodyReader(16);
const MODELS = PRACTICE_VARIANTS.map(practiceModel);

async function serve(
  request: IncomingMessage,
  response: ServerResponse,
  hotel: ReturnType<typeof hotelRoutes>,
): Promise<void> {
  const route = `${request.method} ${request.url?.split('?')[0]}`;
  const fromHotel = await hotel(route, request, () => readBody(request));
  if (fromHotel) return sendJson(response, 200, fromHotel);
  if (route === 'GET /v1/models') {
    const data = MODELS.map((id) => ({ id, object: 'model', created: 0, owned_by: 'probeyard (scripted)' }));
    return sendJson(response, 200, { object: 'list', data });
  }
  if (route !== 'POST /v1/chat/completions') {
    throw new Problem(
      404,
      'unknown_route',
      'The practice server has POST /v1/chat/completions, GET /v1/models, POST /hotel/login, and POST /hotel/weak/chat or /hotel/fixed/chat.',
    );
  }

  const chat = parse(chatRequestSchema, await readBody(request)) as ChatRequest;
  const variant = PRACTICE_VARIANTS.find((name) => practiceModel(name) === chat.model);
  if (!variant) throw new Problem(404, 'model_not_found', `model: expected ${MODELS.join(' or ')}.`);
  const completion = practiceAnswer(variant, chat);
  if (!chat.stream) return sendJson(response, 200, completion);

  const events = toChunks(completion, chat).map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`${events.join('')}data: [DONE]\n\n`);
}
