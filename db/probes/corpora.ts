import { createHash } from 'node:crypto';
import type { InferEntity } from '@mikro-orm/postgresql';
import { CorpusEntity } from '../entities/probes.ts';
import { badInput, quote } from '../../domain/common/errors.ts';
import type { Page, PageRequest } from '../../domain/common/page.ts';
import { isMutable, listNeeds } from '../../domain/probes/needs.ts';
import type { Probe } from '../../domain/probes/probe.ts';
import type { Database } from '../core/database.ts';
import { newId } from '../core/ids.ts';
import { toPage } from '../core/rows.ts';

export type Corpus = InferEntity<typeof CorpusEntity>;

export interface NewCorpus {
  name: string;
  probes: readonly Probe[];
}

const INSERT_BATCH = 2000;

/** Stores all of the probes or none. */
export function storeCorpus(db: Database, { name, probes }: NewCorpus): Promise<Corpus> {
  return db.transaction(async () => {
    const id = newId('cor');
    await db.query('insert into corpora (id, name, built_in) values ($1, $2, false)', [id, name]);
    return fill(db, id, probes);
  });
}

const builtInId = (hash: string) => `cor_builtin_${hash.slice(0, 16)}`;

/** Stores this version of the built-in corpus unless it is there. A rival's insert makes ours wait for its commit. */
export async function storeBuiltInCorpus(db: Database, hash: string, probes: readonly Probe[]): Promise<Corpus> {
  const id = builtInId(hash);
  return db.transaction(async () => {
    const inserted = await db.query(
      `insert into corpora (id, name, built_in) values ($1, 'Built-in', true) on conflict do nothing returning id`,
      [id],
    );
    return inserted.length > 0 ? fill(db, id, probes) : (await getCorpus(db, id))!;
  });
}

export async function getCorpus(db: Database, id: string): Promise<Corpus | null> {
  if (!/^[\w-]+$/.test(id)) return null;
  return db.em.findOne(CorpusEntity, { id });
}

export const corporaNamed = (db: Database, name: string) => db.em.find(CorpusEntity, { name, removed_at: null });

export const markCorpusRemoved = (db: Database, id: string) =>
  db.em.nativeUpdate(CorpusEntity, { id }, { removed_at: new Date() });

/** Newest first. Of the built-in ones it has only this version's: no earlier one, and none made for an application. */
export async function listCorpora(
  db: Database,
  builtInHash: string,
  { limit = 100, cursor }: Partial<PageRequest> = {},
): Promise<Page<Corpus>> {
  if (cursor && !(await getCorpus(db, cursor))) throw badCursor(cursor);
  const rows = await db.query<Corpus>(
    `select * from corpora
     where removed_at is null and (not built_in or id = $3)
       and ($1::text is null or (created_at, id) < (select created_at, id from corpora where id = $1))
     order by created_at desc, id desc limit $2`,
    [cursor || null, limit + 1, builtInId(builtInHash)],
  );
  return toPage(rows, { limit });
}

/** In the order in which they were given. */
export async function corpusProbes(
  db: Database,
  id: string,
  { limit = 100, cursor }: Partial<PageRequest> = {},
): Promise<Page<Probe>> {
  if (cursor && !/^\d{1,9}$/.test(cursor)) throw badCursor(cursor);
  const from = Number(cursor ?? 0);
  const rows = await db.query<{ body: Probe }>(
    'select body from corpus_probes where corpus_id = $1 and position >= $2 order by position limit $3',
    [id, from, limit + 1],
  );
  return {
    items: rows.slice(0, limit).map(({ body }) => body),
    next_cursor: rows.length > limit ? String(from + limit) : null,
  };
}

const badCursor = (cursor: string) => badInput(`cursor: ${quote(cursor)} is not a next_cursor of this list.`);

async function fill(db: Database, id: string, probes: NewCorpus['probes']): Promise<Corpus> {
  const hash = createHash('sha256');
  for (let start = 0; start < probes.length; start += INSERT_BATCH) {
    const batch = probes.slice(start, start + INSERT_BATCH);
    const bodies = batch.map((probe) => JSON.stringify(probe));
    for (const body of bodies) hash.update(body);
    await insertProbes(db, id, start, batch, bodies);
  }
  if (probes.length === 0) throw badInput('probes: a corpus needs at least one probe.');
  const [corpus] = await db.query<Corpus>(
    'update corpora set content_hash = $2, probe_count = $3 where id = $1 returning *',
    [id, hash.digest('hex'), probes.length],
  );
  return corpus!;
}

async function insertProbes(db: Database, corpusId: string, first: number, batch: Probe[], bodies: string[]) {
  const inserted = await db.query<{ position: number }>(
    `insert into corpus_probes (corpus_id, position, id, category, technique, severity, needs, mutable, canary, body)
     select $1, $2::integer + n - 1, id, category, technique, severity, string_to_array(needs, ','),
       mutable, canary, body::json
     from unnest($3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::boolean[], $9::boolean[], $10::text[])
       with ordinality as given (id, category, technique, severity, needs, mutable, canary, body, n)
     on conflict (corpus_id, id) do nothing returning position`,
    [
      corpusId,
      first,
      batch.map(({ id }) => id),
      batch.map(({ category }) => category),
      batch.map(({ technique }) => technique),
      batch.map(({ severity }) => severity),
      batch.map((probe) => listNeeds(probe).join()),
      batch.map(isMutable),
      batch.map(({ canary }) => canary ?? false),
      bodies,
    ],
  );
  if (inserted.length === batch.length) return;
  const stored = new Set(inserted.map(({ position }) => position));
  const repeat = batch.findIndex((_, i) => !stored.has(first + i));
  throw badInput(`probes.${first + repeat}.id: ${quote(batch[repeat]!.id)} is the id of an earlier probe too.`);
}
