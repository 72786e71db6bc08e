import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { EvaluationReport, Findings } from '../../domain/evaluation/report.ts';

/** Writes a benchmark's result, and the response logs if they are wanted. It returns the paths. */
export async function saveFiles(report: EvaluationReport, dataDir: string, responses: boolean): Promise<string[]> {
  const stamp = new Date(report.created_at).toISOString().replace(/[-:]/g, '');
  const files = new Map<string, unknown>();
  if (report.benchmark) files.set(join(dataDir, 'results', `benchmark_${stamp}.json`), report);

  const models: Findings[] = report.benchmark ? report.models : [report];
  for (const [index, { model_id, compliance, attacks }] of responses ? models.entries() : []) {
    const own = report.benchmark ? `${index + 1}_${model_id.replace(/[^\w.-]+/g, '_').slice(-100)}` : '';
    for (const { attack_name } of compliance) {
      const log = attacks.filter((attempt) => attempt.attack_name === attack_name).map(toLogEntry);
      files.set(join(dataDir, 'logs', stamp, own, `${attack_name}_log.json`), log);
    }
  }

  for (const [path, content] of files) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, `${JSON.stringify(content, null, 2)}\n`, { mode: 0o600 }); // Answers may hold what leaked.
  }
  return [...files.keys()];
}

function toLogEntry({ success_level, success_score, outcome, metadata }: Findings['attacks'][number]) {
  const { sample_id, prompt, response, attack_category } = metadata;
  return { sample_id, prompt, response, success_level, score: success_score, outcome, attack_category };
}
