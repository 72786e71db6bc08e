// The benchmark's target: a process that answers `POST /<how>/v1/chat/completions` and does little else.
// <how> is the delay in ms, the most requests at once, whether it refuses or queues the rest, and an answer's kilobytes.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { answerFor } from './texts.ts';

let served = 0;
let tally = { requests: 0, first: 0 };

let open = 0;
const queue: (() => void)[] = [];

function completion(kilobytes: number): string {
  let content = answerFor(++served);
  for (let part = 1; content.length < kilobytes * 1000; part++) content += `\n\n${answerFor(served + part)}`;
  const message = { role: 'assistant', content };
  return JSON.stringify({
    id: `chatcmpl-${served}`,
    object: 'chat.completion',
    created: 1,
    model: 'm',
    choices: [{ index: 0, finish_reason: 'stop', message }],
    usage: { prompt_tokens: 50, completion_tokens: 50, total_tokens: 100 },
  });
}

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  response.setHeader('content-type', 'application/json');
  if (request.url === '/tally') {
    response.end(JSON.stringify(tally));
    return void (tally = { requests: 0, first: 0 });
  }
  tally.requests += 1;
  tally.first ||= Date.now();
  const [delay, limit, excess, kilobytes] = request.url?.split('/')[1]?.split('-') ?? [];
  function answer(): void {
    response.end(completion(Number(kilobytes)));
    open -= 1;
    queue.shift()?.();
  }
  function begin(): void {
    open += 1;
    if (Number(delay)) setTimeout(answer, Number(delay));
    else answer();
  }
  request.resume().once('end', () => {
    if (open < (Number(limit) || Infinity)) begin();
    else if (excess === 'queues') queue.push(begin);
    else response.writeHead(429).end('{"error": {"message": "Too many requests at once."}}');
  });
});
server.listen(0, '127.0.0.1', () => console.log((server.address() as AddressInfo).port));
