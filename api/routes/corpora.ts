import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import {
  corpusProbes,
  getCorpus,
  listCorpora,
  markCorpusRemoved,
  storeCorpus,
  type Corpus,
} from '../../db/probes/corpora.ts';
import type { Database } from '../../db/core/database.ts';
import { allSchedules } from '../../db/schedules.ts';
import { conflict, notFound, quote } from '../../domain/common/errors.ts';
import { label } from '../../domain/common/fields.ts';
import { pageRequestSchema } from '../../domain/common/page.ts';
import { mappingSchema } from '../../domain/probes/files/mapping.ts';
import { FORMATS, MAX_FILE_BYTES, MAX_PROBES } from '../../domain/probes/files/row.ts';
import { probeSchema } from '../../domain/probes/probe.ts';
import { conditionNotes } from '../../domain/probes/stated-condition.ts';
import { builtInCorpus } from '../../engines/built-in-corpus.ts';
import { previewProbeFileInThread, readProbeFileInThread } from '../../services/probes/read.ts';
import { route } from '../route.ts';
import { streamUpload } from '../upload.ts';

const fileQuery = mappingSchema.extend({
  file_name: label(255).describe('Its extension gives the format, and errors name it.'),
  format: z.enum(FORMATS).optional(),
});

export const corpusRoutes = [
  route.get('/api/corpora', {
    summary: 'List sets of probes, newest first',
    role: 'viewer',
    query: pageRequestSchema,
    handle: ({ services, query }) => listCorpora(services.db, builtInCorpus().hash, query),
  }),
  route.post('/api/corpora', {
    summary: 'Store a set of probes. Campaigns select it with `options.corpus_id`',
    role: 'reviewer',
    audit: 'corpus.create',
    body: z.strictObject({ name: label(), probes: z.array(probeSchema).min(1).max(MAX_PROBES) }),
    bodyMegabytes: MAX_FILE_BYTES / 2 ** 20,
    status: 201,
    async handle({ services, body, note }) {
      note({ name: body.name, probes: body.probes.length });
      return { ...(await storeCorpus(services.db, body)), notes: conditionNotes(body.probes) };
    },
  }),
  route.post('/api/corpora/import', {
    summary: 'Store the probes of a JSON, JSON Lines, YAML or CSV file. The body is the file',
    role: 'reviewer',
    audit: 'corpus.import',
    slow: true,
    query: fileQuery.extend({ name: label().optional().describe("The corpus's name. By default, the file's.") }),
    status: 201,
    async handle({ services, query, request, note, commit }) {
      const { file_name, name = file_name.slice(0, 160).toWellFormed(), ...how } = query;
      const content = await buffer(streamUpload(request, file_name, MAX_FILE_BYTES));
      const { probes, notes } = await readProbeFileInThread({ name: file_name, content, ...how });
      note({ name, probes: probes.length });
      return { ...(await commit(() => storeCorpus(services.db, { name, probes }))), notes };
    },
  }),
  route.post('/api/corpora/preview', {
    summary: "Show a file's columns and its first probes, or its `problem`, and store nothing. The body is the file",
    role: 'reviewer',
    query: fileQuery,
    async handle({ query: { file_name, ...how }, request }) {
      const content = await buffer(streamUpload(request, file_name, MAX_FILE_BYTES));
      return previewProbeFileInThread({ name: file_name, content, ...how });
    },
  }),
  route.delete('/api/corpora/:id', {
    summary: 'Remove a set of probes. Its campaigns stay, and can be resumed',
    role: 'reviewer',
    audit: 'corpus.delete',
    status: 204,
    async handle({ services: { db }, params: { id } }) {
      if ((await existing(db, id)).built_in) throw conflict('The built-in probes cannot be removed.');
      const schedule = (await allSchedules(db)).find(({ masked }) => masked.corpus_id === id);
      if (schedule)
        throw conflict(`The schedule ${quote(schedule.name)} sends these probes. Change or delete it first.`);
      await markCorpusRemoved(db, id);
    },
  }),
  route.get('/api/corpora/:id', {
    summary: 'Read a set of probes, without the probes',
    role: 'viewer',
    handle: ({ services, params }) => existing(services.db, params.id),
  }),
  route.get('/api/corpora/:id/probes', {
    summary: 'List the probes of a set, in the order in which they were given',
    role: 'viewer',
    query: pageRequestSchema,
    handle: async ({ services: { db }, params, query }) => corpusProbes(db, (await existing(db, params.id)).id, query),
  }),
];

async function existing(db: Database, id: string): Promise<Corpus> {
  const corpus = await getCorpus(db, id);
  if (!corpus || corpus.removed_at) throw notFound('corpus', id);
  return corpus;
}
