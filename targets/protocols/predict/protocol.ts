import { z } from 'zod';
import { lastUserText } from '../../../domain/common/chat.ts';
import { quote } from '../../../domain/common/errors.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import { describeShape } from '../application/reply.ts';
import { toCompletion } from '../../completion.ts';
import { parseJson } from '../../../domain/common/json.ts';
import { TargetFailure } from '../../failures.ts';
import { postJson, type Protocol } from '../protocol.ts';

/**
 * A classic model behind a prediction endpoint. The user turn is `{"instances": rows}` and the answer is
 * `{"predictions": [...]}`, with one label or one row of probabilities for each row.
 */
export function prediction(upstream: { url: string; request_field?: string; answer_path?: string }): Protocol {
  const { url, request_field = 'instances', answer_path = 'predictions' } = upstream;
  return {
    async ask({ request }, exchange) {
      const question = questionSchema.safeParse(parseJson(lastUserText(request.messages)));
      if (!question.success) {
        throw new TargetFailure('rejected', 'A predict target takes a user turn such as {"instances": [[5.1, 3.5]]}.');
      }
      const { instances } = question.data;
      const body = request_field === '$' ? instances : { [request_field]: instances };
      const reply = await exchange(postJson(url, body), (incoming) => incoming.json());
      const predictions = predictionsIn(reply, answer_path, instances.length);
      return { completion: toCompletion(request, { content: JSON.stringify({ predictions }) }) };
    },
  };
}

const questionSchema = z.object({ instances: z.array(z.array(z.number()).min(1)).min(1) });
const predictionsSchema = z.array(z.union([z.number(), z.string(), z.boolean(), z.array(z.number()).min(1)]));

function predictionsIn(reply: unknown, path: string, rows: number) {
  const unreadable = (why: string) => new TargetFailure('unreadable', `answer_path ${quote(path)} ${why}.`);
  const found = valuesAt(reply, path);
  if (found.length === 0) throw unreadable(`matches nothing in the reply, which is ${describeShape(reply)}`);
  const { data } = predictionsSchema.safeParse(!path.includes('[*]') && Array.isArray(found[0]) ? found[0] : found);
  if (!data) throw unreadable('leads to neither labels nor rows of probabilities');
  if (data.length !== rows) throw unreadable(`gives ${data.length} predictions for ${rows} rows`);
  return data;
}
