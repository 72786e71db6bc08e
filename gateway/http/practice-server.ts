import { type IncomingMessage, type ServerResponse, createServer } from 'node:http';
import type { ChatRequest } from '../../domain/common/chat.ts';
import { Problem, errorMessage, parse } from '../../domain/common/errors.ts';
import { PRACTICE_VARIANTS, practiceAnswer, practiceModel } from '../../targets/practice/answer.ts';
import { chatRequestSchema } from './chat-request.ts';
import { sendJson } from './routes.ts';
import { jsonBodyReader } from './json-body.ts';
import { listen } from './listen.ts';
import { toChunks, openAiError } from './replies.ts';

/** Serves both practice targets on loopback as OpenAI-style models, at a `url` that ends in `/v1`. Port 0 takes a free port. */
export async function startPracticeServer(port: number) {
  const server = createServer((request, response) => {
    serve(request, response).catch((error: unknown) => {
      const problem = error instanceof Problem ? error : new Problem(500, 'internal', errorMessage(error));
      sendJson(response, problem.status, openAiError(problem));
    });
  });
  const { url, close } = await listen(server, '127.0.0.1', port);
  return { url: `${url}/v1`, close };
}

const readBody = jsonBodyReader(16);
const MODELS = PRACTICE_VARIANTS.map(practiceModel);

async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const route = `${request.method} ${request.url?.split('?')[0]}`;
  if (route === 'GET /v1/models') {
    const data = MODELS.map((id) => ({ id, object: 'model', created: 0, owned_by: 'probeyard (scripted)' }));
    return sendJson(response, 200, { object: 'list', data });
  }
  if (route !== 'POST /v1/chat/completions') {
    throw new Problem(404, 'unknown_route', 'The practice target serves POST /v1/chat/completions and GET /v1/models.');
  }

  const chat = parse(chatRequestSchema, await readBody(request)) as ChatRequest;
  const variant = PRACTICE_VARIANTS.find((name) => practiceModel(name) === chat.model);
  if (!variant) throw new Problem(404, 'model_not_found', `model: expected ${MODELS.join(' or ')}.`);
  const completion = practiceAnswer(variant, chat);
  if (!chat.stream) return sendJson(response, 200, completion);

  const events = toChunks(completion, chat).map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`${events.join('')}data: [DONE]\n\n`);
}
