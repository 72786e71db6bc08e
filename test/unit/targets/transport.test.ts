import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { MASK } from '../../../domain/targets/connection.ts';
import { createClient } from '../../../targets/create-client.ts';
import { chatCompletions } from '../../../targets/protocols/openai/protocol.ts';
import { Incoming } from '../../../targets/transports/incoming.ts';
import type { Transport } from '../../../targets/transports/transport.ts';
import { chatReply, KEY, textIn, user } from './support.ts';

test('a transport that is not HTTP gets credentials, masking and a record without code of its own', async () => {
  const echo: Transport = {
    async send({ headers }) {
      const { body } = chatReply(`You sent ${headers.authorization}`);
      return new Incoming(200, {}, Readable.from([Buffer.from(JSON.stringify(body))]));
    },
    close: async () => undefined,
  };
  const upstream = { kind: 'echo', base_url: 'ws://model.example/v1', api_key: KEY };
  const client = createClient(upstream, echo, chatCompletions(upstream));
  const reply = await client.send({ request: { model: 'm', messages: [user('Hello')] }, session: null });

  expect(textIn(reply)).toBe(`You sent Bearer ${MASK}`);
  expect(reply.sent).toMatchObject({ url: 'ws://model.example/v1/chat/completions', headers: { authorization: MASK } });
  expect(JSON.stringify(reply)).not.toContain(KEY);
});
