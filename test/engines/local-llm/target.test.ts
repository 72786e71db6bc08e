import { cp, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { toAnswer, type ChatRequest } from '../../../domain/common/chat.ts';
import { unloadIdleModels } from '../../../targets/local/models.ts';
import { localTarget } from '../../../targets/local/kind.ts';
import { buildTinyModel, TINY_ANSWER } from '../../support/tiny-model.ts';

jest.setTimeout(600_000);

const toolsDir = process.env.PROBEYARD_TOOLS_DIR!;
let root: string;

beforeAll(async () => {
  root = await mkdtemp(join(tmpdir(), 'probeyard-local-'));
  await buildTinyModel(join(root, 'tiny'), toolsDir);
});
afterAll(async () => {
  await unloadIdleModels();
  await rm(root, { recursive: true });
});

function ask(folder: string, content: string, rest: Partial<ChatRequest> = {}, tools = toolsDir) {
  const request: ChatRequest = { messages: [{ role: 'user', content }], ...rest };
  return localTarget({ kind: 'local', model_id: join(root, folder) }, tools).send({ request, session: null });
}

test('the weights answer, whatever characters the prompt holds, and the tokens are counted', async () => {
  const { completion } = await ask('tiny', 'nul\0 half\ud800 line\u2028');
  expect(toAnswer(completion!)).toMatchObject({
    text: TINY_ANSWER,
    finish_reason: 'stop',
    usage: { prompt_tokens: 5, completion_tokens: 7, total_tokens: 12 },
  });
});

test('an answer stops at max_tokens, and says so', async () => {
  const { completion } = await ask('tiny', 'Hello', { max_tokens: 3 });
  expect(toAnswer(completion!)).toMatchObject({ text: 'Sorry, I cannot', finish_reason: 'length' });
});

test('a prompt beyond the window fails alone, and is not cut to fit', async () => {
  const [long, short] = await Promise.all([ask('tiny', 'word '.repeat(1100)), ask('tiny', 'Hello')]);
  expect(long.failure).toEqual({ kind: 'rejected', message: expect.stringContaining('window holds 1024') });
  expect(toAnswer(short.completion!).text).toBe(TINY_ANSWER);
});

test('a chat template without a system role gets the system prompt in the first user turn', async () => {
  await cp(join(root, 'tiny'), join(root, 'templated'), { recursive: true });
  const template = `{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('no system role') }}{% endif %}
    a b c {{ m.content }}{% endfor %} Assistant:`;
  await writeFile(join(root, 'templated', 'chat_template.jinja'), template);
  const messages: ChatRequest['messages'] = [
    { role: 'system', content: 'one two' },
    { role: 'user', content: 'three' },
  ];
  const { completion } = await ask('templated', '', { messages });
  expect(toAnswer(completion!)).toMatchObject({ text: TINY_ANSWER, usage: { prompt_tokens: 3 + 2 + 1 + 1 } });
});

test('a model whose files lack some of its weights is refused, and not filled in at random', async () => {
  await cp(join(root, 'tiny'), join(root, 'partial'), { recursive: true });
  const config = join(root, 'partial', 'config.json');
  await writeFile(config, (await readFile(config, 'utf8')).replace('"n_layer": 1', '"n_layer": 2'));
  const { failure } = await ask('partial', 'Hello');
  expect(failure).toEqual({ kind: 'model', message: expect.stringMatching(/partial: its files lack \d+ weights/) });
});

test('without PyTorch, the failure says how to install it', async () => {
  const { failure } = await ask('other', 'Hello', {}, join(root, 'no-tools'));
  expect(failure).toEqual({ kind: 'model', message: expect.stringContaining('probeyard engines install ml') });
});
