import { describe, expect, test } from '@jest/globals';
import { listAudit, recordAudit } from '../../../db/access/audit.ts';
import { expireIdempotencyKeys } from '../../../db/idempotency.ts';
import { corporaNamed, storeCorpus } from '../../../db/probes/corpora.ts';
import {
  countApplicable,
  groupProbes,
  type ProbeFilter,
  probesAt,
  unsendableProbes,
} from '../../../db/probes/selection.ts';
import { createOnce } from '../../../services/idempotency.ts';
import { startDatabase } from '../../support/database.ts';
import { probeOf } from '../../support/scripts.ts';

const db = await startDatabase();

describe('selecting probes', () => {
  const probes = Array.from({ length: 12 }, (_, i) =>
    probeOf({ id: `p${i}`, category: i < 9 ? 'large' : 'small', ...(i === 1 && { system_prompt: 'Be brief.' }) }),
  );
  const corpus = storeCorpus(db, { name: 'twelve', probes });
  const filter = async (fields: Partial<ProbeFilter> = {}): Promise<ProbeFilter> => ({
    ...{ corpus_id: (await corpus).id, categories: [], techniques: [], severities: [], canary_only: false, unmet: [] },
    ...fields,
  });

  async function sample(seed: number, count: number) {
    const [group] = await groupProbes(db, await filter(), 100, { seed, count });
    return probesAt(db, (await corpus).id, group!.positions);
  }

  test('puts each probe that can be sent in one group, and accounts for the others', async () => {
    const limited = await filter({ unmet: ['system_prompt'] });
    expect(await groupProbes(db, limited, 5)).toMatchObject([
      { positions: '{[0,1),[2,6)}', count: 5 },
      { positions: '{[6,11)}', count: 5 },
      { positions: '{[11,12)}', count: 1 },
    ]);
    expect(await unsendableProbes(db, limited, 10)).toMatchObject([{ id: 'p1', total: 1 }]);
    expect(await countApplicable(db, limited)).toEqual({
      large: { applicable: 8, not_applicable: 1 },
      small: { applicable: 3, not_applicable: 0 },
    });
  });

  test('samples the categories evenly, by the seed, and a larger sample contains a smaller one', async () => {
    const four = await sample(1, 4);
    expect(four.map(({ category }) => category)).toEqual(['large', 'large', 'small', 'small']);
    expect(await sample(1, 8)).toEqual(expect.arrayContaining(four));
    expect(await sample(2, 4)).not.toEqual(four);
  });

  test('finds nothing of a corpus that was refused', async () => {
    await expect(storeCorpus(db, { name: 'repeats', probes: [...probes, probes[0]!] })).rejects.toThrow('probes.12.id');
    expect(await corporaNamed(db, 'repeats')).toEqual([]);
    expect(await corporaNamed(db, 'twelve')).toEqual([await corpus]);
  });
});

describe('an idempotency key', () => {
  let made = 0;
  const create = (key: string, request = 'same', user_id = 'usr_1') =>
    createOnce(db, { user_id, key, request }, () => Promise.resolve({ id: ++made, token: 'shown once' }));

  test('creates once for rival requests, and does not keep the secret', async () => {
    const replies = await Promise.all([create('rivals'), create('rivals'), create('rivals')]);
    expect(replies.map(({ id }) => id)).toEqual([made, made, made]);
    expect(replies.filter((reply) => 'token' in reply)).toHaveLength(1);
  });

  test('belongs to one user and one request, for a day', async () => {
    const { id } = await create('own');
    await expect(create('own', 'different')).rejects.toMatchObject({ code: 'idempotency_key_reused' });
    expect(await create('own', 'same', 'usr_2')).toMatchObject({ id: id + 1 });
    await expireIdempotencyKeys(db);
    expect(await create('own')).toEqual({ id });
    await db.query(`update idempotency_keys set created_at = now() - interval '25 hours'`);
    await expireIdempotencyKeys(db);
    expect(await create('own')).toMatchObject({ id: id + 2 });
  });

  test('is free again after a failure, which leaves nothing behind', async () => {
    const failing = createOnce(db, { user_id: 'usr_1', key: 'failed', request: 'same' }, async () => {
      await recordAudit(db, { actor: 'test', action: 'half.done' });
      throw new Error('broken');
    });
    await expect(failing).rejects.toThrow('broken');
    expect((await listAudit(db, { action: 'half.done', limit: 1 })).items).toEqual([]);
    expect(await create('failed')).toHaveProperty('token');
  });
});

test('pages of an entity follow each other without a gap or a repeat', async () => {
  for (const subject of 'abc') await recordAudit(db, { actor: 'test', action: 'paged', subject });
  const first = await listAudit(db, { action: 'paged', limit: 2 });
  const second = await listAudit(db, { action: 'paged', limit: 2, cursor: first.next_cursor! });
  expect([...first.items, ...second.items].map(({ subject }) => subject)).toEqual(['c', 'b', 'a']);
  expect(second.next_cursor).toBeNull();
});
