import { describe, expect, test } from '@jest/globals';
import { getCampaignRow, updateCampaign } from '../../../db/campaigns/campaigns.ts';
import { endLease, findLease, haltCampaign, renewLease, takeLease } from '../../../db/campaigns/leases.ts';
import {
  completeShard,
  failShard,
  getShard,
  markWoken,
  parkShard,
  setShardError,
  shardsToWake,
} from '../../../db/campaigns/shards.ts';
import { newId } from '../../../db/core/ids.ts';
import { decidedAmong, decideTickets, expireOverdueTickets, reopenTickets } from '../../../db/tickets/decisions.ts';
import { storedTickets } from '../../../db/tickets/tickets.ts';
import {
  type Authority,
  claimTicket,
  createTicketWriter,
  findRefusal,
  type NewTicket,
  type TicketEnd,
} from '../../../db/tickets/writes.ts';
import { sha256 } from '../../../domain/common/digest.ts';
import type { Decision } from '../../../domain/traffic/ticket.ts';
import { startDatabase } from '../../support/database.ts';
import { addLeasedCampaign } from './rows.ts';

const db = await startDatabase();
const writer = createTicketWriter(db);
const REVIEWER: Decision = { by: 'reviewer', kind: 'reviewer', reason: 'Read it.' };

const draft = (authority: Authority, fields: Partial<NewTicket> = {}): NewTicket => ({
  ...authority,
  ...{ id: newId('tkt'), key: newId('key'), probe_id: null, turn: null, conversation: null, role: 'target' },
  ...{ source: 'native', model: 'm', status: 'PENDING', findings: [], decision: null, ttl_seconds: 60 },
  request: { messages: [{ role: 'user', content: 'nul \u0000, half \ud83d' }] },
  ...fields,
});

async function addTicket(authority: Authority, fields: Partial<NewTicket> = {}): Promise<string> {
  const ticket = draft(authority, fields);
  expect(await writer.insert(ticket)).toBe(true);
  return ticket.id;
}

const finish = (id: string, epoch: number, fields: Partial<TicketEnd> = {}) =>
  writer.finish({
    ...{ id, epoch, status: 'COMPLETED', findings: [], sent: null, completion: null, failure: null },
    ...{ failure_kind: null, tries: [], prompt_tokens: 1, completion_tokens: 1, cost: 0 },
    ...fields,
  });

const statuses = (...ids: string[]) => Promise.all(ids.map(async (id) => (await storedTickets(db, [id]))[0]?.status));

describe('a lease', () => {
  test('that has been superseded can neither send nor change its shard', async () => {
    const { id, token, lease, secret, authority } = await addLeasedCampaign(db);
    const later = (await takeLease(db, token, 0))!;
    expect(await findLease(db, sha256(secret))).toBeNull();
    expect(await findLease(db, sha256(later.secret))).toEqual({ ...lease, epoch: 2 });

    expect(await writer.insert(draft(authority))).toBe(false);
    expect(await renewLease(db, lease, false)).toBeNull();
    expect(await endLease(db, lease)).toBe(false);
    expect(await completeShard(db, lease)).toBe('incomplete');
    await failShard(db, lease, 'late', true);
    await setShardError(db, lease, 'late');
    await parkShard(db, lease, 1);
    expect(await getShard(db, id, 0)).toMatchObject({ status: 'open', error: null });

    await setShardError(db, later.lease, 'in time');
    expect(await getShard(db, id, 0)).toMatchObject({ error: 'in time' });
    expect(await completeShard(db, later.lease)).toBe('done');
    expect(await takeLease(db, token, 0)).toBeNull();
  });

  test('that has lapsed sends again once it is renewed', async () => {
    const { id, lease, authority } = await addLeasedCampaign(db);
    await db.query(`update shards set lease_expires_at = now() - interval '1 s' where campaign_id = $1`, [id]);
    expect(await findRefusal(db, authority)).toBe('lapsed');
    await renewLease(db, lease, false);
    expect(await findRefusal(db, authority)).toBeNull();
    expect(await findRefusal(db, { ...authority, revision: 0 })).toBe('stale');
  });

  test('ends for good with a halt, whose first cause stands', async () => {
    const { id, token, authority } = await addLeasedCampaign(db);
    const approved = await addTicket(authority, { status: 'APPROVED' });
    await haltCampaign(db, id, 'first \u0000');
    await haltCampaign(db, id, 'second');
    expect((await getCampaignRow(db, id)).halt).toBe('first  ');
    expect(await claimTicket(db, authority, approved)).toBe(false);
    expect(await takeLease(db, token, 0)).toBeNull();
  });

  test('gives its shard up at the third failure', async () => {
    const { lease } = await addLeasedCampaign(db);
    const fail = () => failShard(db, lease, 'broken');
    expect([await fail(), await fail(), await fail()]).toEqual(['incomplete', 'incomplete', 'failed']);
  });
});

describe('a ticket', () => {
  test('is written once for its key, with its text whole', async () => {
    const { authority } = await addLeasedCampaign(db);
    const [first, second] = [draft(authority, { key: 'same' }), draft(authority, { key: 'same' })];
    expect([await writer.insert(first), await writer.insert(second)]).toEqual([true, false]);
    expect(await storedTickets(db, [first.id, second.id])).toMatchObject([{ request: first.request }]);
  });

  test('takes the answer of the lease that claimed it last, and counts once against the budget', async () => {
    const { token, authority } = await addLeasedCampaign(db, { budget: { max_requests: 2 } });
    const [one, two] = [
      await addTicket(authority, { status: 'APPROVED' }),
      await addTicket(authority, { status: 'APPROVED' }),
    ];
    const later = { ...authority, ...(await takeLease(db, token, 0))!.lease };
    expect(await claimTicket(db, later, one)).toBe(true);
    expect([await finish(one, 1), await finish(one, 2), await finish(one, 2)]).toEqual([false, true, false]);
    expect(await findRefusal(db, later)).toBeNull();
    await finish(two, 1);
    expect(await findRefusal(db, later)).toBe('max_requests');
  });

  test('is not released while it is pending, and only one of two rival decisions counts', async () => {
    const { authority } = await addLeasedCampaign(db);
    const id = await addTicket(authority);
    expect(await claimTicket(db, authority, id)).toBe(false);
    const [approved, denied] = await Promise.all([
      decideTickets(db, { ids: [id] }, 'APPROVED', REVIEWER),
      decideTickets(db, { ids: [id] }, 'DENIED', REVIEWER),
    ]);
    expect([...approved, ...denied]).toEqual([id]);
    expect(await claimTicket(db, authority, id)).toBe(approved.length === 1);
  });

  test('that is overdue can only expire', async () => {
    const { authority } = await addLeasedCampaign(db);
    const [overdue, fresh] = [await addTicket(authority, { ttl_seconds: -1 }), await addTicket(authority)];
    expect(await decideTickets(db, { ids: [overdue] }, 'APPROVED', REVIEWER)).toEqual([]);
    await expireOverdueTickets(db);
    expect(await statuses(overdue, fresh)).toEqual(['EXPIRED', 'PENDING']);
  });

  test("follows its own campaign's standing decision", async () => {
    const [own, other] = [await addLeasedCampaign(db), await addLeasedCampaign(db)];
    const ids = [await addTicket(own.authority), await addTicket(other.authority)];
    await updateCampaign(db, own.id, { standing_decision: { status: 'DENIED', decision: REVIEWER } });
    expect(await decidedAmong(db, ids)).toEqual([ids[0]]);
    expect(await statuses(...ids)).toEqual(['DENIED', 'PENDING']);
  });

  test('is reopened if it failed or expired, but not if it was denied or filtered', async () => {
    const { id, authority } = await addLeasedCampaign(db);
    const add = (status: NewTicket['status']) => addTicket(authority, { status });
    const [failed, filtered, expired, denied] = await Promise.all([
      add('APPROVED'),
      add('APPROVED'),
      add('EXPIRED'),
      add('DENIED'),
    ]);
    await finish(failed, 1, { status: 'FAILED', failure_kind: 'transient' });
    await finish(filtered, 1, { status: 'FAILED', failure_kind: 'filtered' });
    expect(await reopenTickets(db, id)).toEqual([0]);
    expect(await statuses(failed, filtered, expired, denied)).toEqual(['APPROVED', 'FAILED', 'PENDING', 'DENIED']);
  });

  test('wakes its waiting shard when it is decided', async () => {
    const { id, lease, authority } = await addLeasedCampaign(db);
    await addTicket(authority);
    await parkShard(db, lease, 1);
    expect(await shardsToWake(db)).toEqual([]);
    await decideTickets(db, { campaign_id: id }, 'APPROVED', REVIEWER);
    expect(await shardsToWake(db)).toEqual([{ campaign_id: id, shards: [0] }]);
    await markWoken(db, id, [0]);
    expect(await getShard(db, id, 0)).toMatchObject({ status: 'open' });
  });
});
