import type { TurnRecord } from '../../domain/tap/turn-end.ts';
import { type Database, lock } from '../core/database.ts';
import type { TapConversation } from '../entities/tap.ts';

/** A conversation whose worker died, or whose campaign was cancelled, is no longer under way. */
const UNDER_WAY = `c.open and exists (
  select from shards s where s.campaign_id = c.campaign_id and s.index = c.shard and s.epoch = c.epoch
    and s.lease_hash is not null and s.lease_expires_at > now())`;

const INTERRUPTED = JSON.stringify({ kind: 'transient', message: 'The tap stopped before it recorded an answer.' });

export type NewTurn = Omit<
  TapConversation,
  'open' | 'threads' | 'user_texts' | 'interruption' | 'doubts' | 'opened_at' | 'unconfirmed'
>;

/**
 * Announces a turn before it is sent. In a sandbox it returns false, and changes nothing, while this turn or another must
 * have the application to itself.
 */
export function openTurn(db: Database, turn: NewTurn, sandbox: boolean): Promise<boolean> {
  const { token, agent_id, campaign_id, shard, epoch, ticket_id, probe_id, alone, orders } = turn;
  const open = async () => {
    const rows = await db.query(
      `with abandoned as (
         update tickets set status = 'FAILED', failure = $11, failure_kind = 'transient', finished_at = now()
         where parent_id = $6 and status = 'APPROVED' and epoch <= $5
       )
       insert into tap_conversations (token, agent_id, campaign_id, shard, epoch, ticket_id, probe_id, alone, orders, open)
       select $1, $2, $3, $4, $5, $6, $7, $8, $9, true where not $10 or not exists (
         select from tap_conversations c where c.agent_id = $2 and c.token <> $1 and (c.alone or $8) and ${UNDER_WAY})
       on conflict (token) do update set epoch = $5, ticket_id = $6, alone = $8, orders = $9, open = true,
         interruption = null, doubts = '{}', opened_at = now(), unconfirmed = false,
         user_texts = '{}'
         where tap_conversations.epoch <= $5
       returning 1`,
      [
        token,
        agent_id,
        campaign_id,
        shard,
        epoch,
        ticket_id,
        probe_id,
        alone,
        JSON.stringify(orders),
        sandbox,
        INTERRUPTED,
      ],
    );
    return rows.length > 0;
  };
  return sandbox ? db.transaction(() => lock(db, `tap ${agent_id}`).then(open)) : open();
}

/** Ends a turn, and returns its record. `since` is the newest model call from before the turn. */
export async function closeTurn(db: Database, { token, epoch }: NewTurn, since: string): Promise<TurnRecord> {
  const [row] = await db.query<TurnRecord>(
    `update tap_conversations c set open = false where token = $1 and epoch = $2
     returning interruption, doubts, (
       select coalesce(json_agg(json_build_object(
         'status', status, 'failure', failure, 'tap', tap, 'completion', completion) order by id), '[]')
       from tickets where parent_id = c.ticket_id and id > $3) as calls`,
    [token, epoch, since],
  );
  return row ?? { interruption: null, doubts: [], calls: [] };
}

export async function findNewestModelCall(db: Database, ticketId: string): Promise<string> {
  const sql = 'select id from tickets where parent_id = $1 order by id desc limit 1';
  return (await db.query<{ id: string }>(sql, [ticketId]))[0]?.id ?? '';
}

export interface Clues {
  agent_id: string;
  tokens: string[];
  thread: string | undefined;
  /** Also returns every conversation that is under way. */
  sandbox: boolean;
}

export type Candidate = TapConversation & { under_way: boolean; age_seconds: number };

/** The conversations that a model call may belong to. */
export const findCandidates = (db: Database, { agent_id, tokens, thread, sandbox }: Clues) =>
  db.prepared<Candidate>(
    'tap-candidates',
    `select *, ${UNDER_WAY} as under_way, extract(epoch from now() - opened_at)::float8 as age_seconds from (
       select token from tap_conversations where token = any($2)
       union select token from tap_conversations where threads @> array[$3::text]
       union select token from tap_conversations where $4 and open and agent_id = $1
     ) found join tap_conversations c using (token) where agent_id = $1`,
    [agent_id, tokens, thread ?? null, sandbox],
  );

/** Notes the user's text of a call, unless an earlier call of this kind has. Returns the text that stands. */
export async function claimUserText(
  db: Database,
  token: string,
  kind: string,
  hash: string,
): Promise<string | undefined> {
  // It need not wait for the disk: the child ticket's commit follows, and flushes it.
  const [row] = await db.prepared<{ hash: string }>(
    'tap-claim-text',
    `update tap_conversations set user_texts = jsonb_build_object($2::text, $3::text) || user_texts where token = $1
     returning user_texts ->> $2 as hash, set_config('synchronous_commit', 'off', true)`,
    [token, kind, hash],
  );
  return row?.hash;
}

export async function addThread(db: Database, token: string, thread: string): Promise<void> {
  const sql = 'update tap_conversations set threads = threads || $2::text where token = $1 and not $2 = any(threads)';
  await db.query(sql, [token, thread]);
}

export async function interruptTurn(db: Database, token: string, why: string): Promise<void> {
  await db.query('update tap_conversations set interruption = $2 where token = $1', [token, why]);
}

/** Notes that a call of this kind may have been these conversations' own. It keeps nothing of the call's content. */
export async function noteDoubt(db: Database, tokens: string[], kind: string): Promise<void> {
  await db.prepared(
    'tap-doubt',
    `update tap_conversations set doubts = doubts || $2::text where token = any($1) and not $2 = any(doubts)
     returning set_config('synchronous_commit', 'off', true)`,
    [tokens, kind],
  );
}
