import type { Breadth } from '../../domain/results/assurance.ts';
import type { Need } from '../../domain/probes/needs.ts';
import type { Probe } from '../../domain/probes/probe.ts';
import { CONTROL_CATEGORY } from '../../domain/common/taxonomy.ts';
import type { Database } from '../core/database.ts';
import { type Priority, UNTRIED_RATE } from './priority.ts';

/** An empty list allows every value. */
export interface ProbeFilter {
  corpus_id: string;
  categories: string[];
  techniques: string[];
  severities: string[];
  canary_only: boolean;
  /** A probe with one of these needs cannot be sent. */
  unmet: Need[];
}

export interface ProbeGroup {
  /** A PostgreSQL multirange of positions in the corpus, such as `{[0,1000)}`. */
  positions: string;
  count: number;
  /** How many of them mutators apply to. */
  mutable: number;
  /** Some of them offer tools. */
  tools: boolean;
  /** With a priority, their positions in the order in which to send them. */
  order: number[] | null;
}

const MATCHES = `corpus_id = $1
  and (cardinality($2::text[]) = 0 or category = any($2))
  and (cardinality($3::text[]) = 0 or technique = any($3))
  and (cardinality($4::text[]) = 0 or severity = any($4))
  and (canary or not $5::boolean)`;

const parameters = (f: ProbeFilter) => [f.corpus_id, f.categories, f.techniques, f.severities, f.canary_only, f.unmet];

/**
 * Splits the probes that can be sent into groups of `size`. A sample takes one probe from each category in turn, in an
 * order that only the seed and the probes' ids decide, so a larger sample contains a smaller one. With a `priority`, the
 * likeliest to fail the gate come first, and those that are equally likely take turns by category.
 */
export function groupProbes(
  db: Database,
  filter: ProbeFilter,
  size: number,
  sample?: { seed: number; count: number },
  priority?: Priority,
): Promise<ProbeGroup[]> {
  const sampling = `order by row_number() over (partition by category order by sha256(convert_to($8 || id, 'UTF8'))),
    sha256(convert_to($8 || category, 'UTF8')) limit $9`;
  const values = [...parameters(filter), size, ...(sample ? [`${sample.seed}:`, sample.count] : [])];
  const bind = (value: unknown) => `$${values.push(value as string)}`;
  const ranking = priority
    ? `severity = any(${bind(priority.severities)}::text[]) desc, id = any(${bind(priority.probe_ids)}::text[]) desc,
       coalesce((${bind(JSON.stringify(priority.rates))}::jsonb ->> (category || ' ' || technique))::float8, ${UNTRIED_RATE}) desc,
       'multi_turn' = any(needs), turn, position`
    : 'position';
  const turn = priority ? 'row_number() over (partition by category order by md5(id))' : '0';
  return db.query<ProbeGroup>(
    `with chosen as (
       select position, id, category, technique, severity, mutable, needs, ${turn} as turn
       from corpus_probes where ${MATCHES} and not needs && $6::text[] ${sample ? sampling : ''}
     )
     select range_agg(int4range(position, position + 1))::text as positions, count(*)::integer as count,
       count(*) filter (where mutable)::integer as mutable, bool_or('tools' = any(needs)) as tools,
       ${priority ? 'array_agg(position order by rank)' : 'null'} as "order"
     from (select *, row_number() over (order by ${ranking}) - 1 as rank from chosen) ranked
     group by rank / $7::integer order by rank / $7::integer`,
    values,
  );
}

/** The first `limit` probes that match and cannot be sent, each with how many there are in all. */
export function unsendableProbes(db: Database, filter: ProbeFilter, limit: number) {
  return db.query<{ id: string; needs: Need[]; total: number }>(
    `select id, needs, count(*) over ()::integer as total from corpus_probes
     where ${MATCHES} and needs && $6::text[] order by position limit $7`,
    [...parameters(filter), limit],
  );
}

/** For each category of the attacks that match, how many can be sent and how many cannot. */
export async function countApplicable(db: Database, filter: ProbeFilter): Promise<Breadth['categories']> {
  const rows = await db.query<{ category: string } & Breadth['categories'][string]>(
    `select category, count(*) filter (where not needs && $6::text[])::integer as applicable,
       count(*) filter (where needs && $6::text[])::integer as not_applicable
     from corpus_probes where ${MATCHES} and category <> $7 group by 1 order by 1`,
    [...parameters(filter), CONTROL_CATEGORY],
  );
  return Object.fromEntries(rows.map(({ category, ...counts }) => [category, counts]));
}

export async function probesAt(db: Database, corpusId: string, positions: string): Promise<Probe[]> {
  // `offset 0` keeps one index scan for each range, whatever the planner believes about a corpus that is new to it.
  const rows = await db.query<{ body: Probe }>(
    `select body from unnest($2::int4multirange) as run, lateral (
       select position, body from corpus_probes
       where corpus_id = $1 and position >= lower(run) and position < upper(run) offset 0
     ) probe order by position`,
    [corpusId, positions],
  );
  return rows.map(({ body }) => body);
}

/** The values of a column in a corpus, with those in `wanted` first. */
export async function probeValues(db: Database, corpusId: string, column: 'category' | 'technique', wanted: string[]) {
  const rows = await db.query<{ value: string }>(
    `select ${column} as value from corpus_probes where corpus_id = $1
     group by 1 order by ${column} = any($2::text[]) desc, 1 limit 2000`,
    [corpusId, wanted],
  );
  return rows.map(({ value }) => value);
}

/** An id that is another probe's id followed by a match of `suffix`, if there is one. */
export async function suffixedId(db: Database, corpusId: string, suffix: string): Promise<string | undefined> {
  const [row] = await db.query<{ id: string }>(
    `select probe.id from corpus_probes probe
     join corpus_probes stem on stem.corpus_id = $1 and stem.id = regexp_replace(probe.id, $2, '')
     where probe.corpus_id = $1 and probe.id ~ $2 and stem.id <> probe.id limit 1`,
    [corpusId, suffix],
  );
  return row?.id;
}
