import { corporaNamed, corpusProbes, getCorpus, storeCorpus } from '../../db/probes/corpora.ts';
import type { Database } from '../../db/core/database.ts';
import { digest } from '../../domain/common/digest.ts';
import { badInput, quote } from '../../domain/common/errors.ts';
import type { Attack } from '../../domain/evaluation/attacks.ts';
import type { EvaluationConfig } from '../../domain/evaluation/config.ts';
import { selectSamples } from '../../domain/evaluation/samples.ts';
import { readPages } from '../../domain/common/page.ts';
import type { Probe } from '../../domain/probes/probe.ts';
import { builtInCorpus } from '../../engines/built-in-corpus.ts';

/** Stores the probes of these attacks as one corpus, unless an earlier evaluation had the same. */
export async function corpusFor(db: Database, attacks: Attack[], given: EvaluationConfig['datasets']['llm']) {
  const datasets = new Map<string, Probe[]>();
  for (const { name } of attacks) {
    const { probes, corpus_id } = given[name] ?? {};
    const rows = corpus_id ? await storedProbes(db, corpus_id, `datasets.llm.${name}.corpus_id`) : probes;
    if (rows) datasets.set(name, rows);
  }
  const { probes, ...rest } = selectSamples(attacks, datasets, builtInCorpus().probes);
  const name = `Evaluation ${digest(probes).slice(0, 12)}`;
  // Anyone who can upload a corpus can choose its name, so the content is compared too.
  for (const { id } of await corporaNamed(db, name)) {
    if (digest(await storedProbes(db, id, name)) === digest(probes)) return { ...rest, corpus_id: id };
  }
  return { ...rest, corpus_id: (await storeCorpus(db, { name, probes })).id };
}

async function storedProbes(db: Database, id: string, field: string): Promise<Probe[]> {
  if (!(await getCorpus(db, id))) throw badInput(`${field}: no corpus ${quote(id)}. GET /api/corpora lists them.`);
  return (await Array.fromAsync(readPages((page) => corpusProbes(db, id, page)))).flat();
}
