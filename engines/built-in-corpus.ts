import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { sha256 } from '../domain/common/digest.ts';
import { errorMessage, parse } from '../domain/common/errors.ts';
import { type Probe, probeSchema } from '../domain/probes/probe.ts';
import { packageFile } from '../runtime/package-files.ts';

let loaded: { probes: Probe[]; hash: string } | undefined;

/** The probes that ship in `corpus/`, read once for each process. */
export function builtInCorpus(): { probes: Probe[]; hash: string } {
  if (!loaded) {
    const probes = readCorpusFolder(packageFile('corpus'));
    loaded = { probes, hash: sha256(JSON.stringify(probes)) };
  }
  return loaded;
}

const entry = z.looseObject({ documents: z.array(z.unknown()).optional() });
export const corpusIndexSchema = z.strictObject({ files: z.array(z.string()).min(1) });
export const corpusFileSchema = z.strictObject({
  defaults: entry,
  shared: z.unknown().optional(),
  probes: z.array(entry).min(1),
});

/** Reads the files that `index.yaml` lists, so that a missing one is an error and never a smaller scan. */
export function readCorpusFolder(folder: string): Probe[] {
  const { files } = readCorpusFile(join(folder, 'index.yaml'), (content) => parse(corpusIndexSchema, content));
  return files.flatMap((file) => readCorpusFile(join(folder, file), readProbes));
}

/**
 * A probe's fields replace the file's defaults, but its documents join them. Its id is `<category>.<technique>`, so a
 * category has each technique once. `shared` only holds YAML anchors.
 */
function readProbes(content: unknown): Probe[] {
  const { defaults, probes } = parse(corpusFileSchema, content);
  return probes.map((own, i) => {
    const documents = [...(defaults.documents ?? []), ...(own.documents ?? [])];
    const probe: Record<string, unknown> = { ...defaults, ...own, ...(documents.length > 0 && { documents }) };
    return parse(probeSchema, { id: [probe.category, probe.technique].join('.'), ...probe }, `probes.${i}`);
  });
}

export function readCorpusFile<Content>(path: string, interpret: (content: unknown) => Content): Content {
  try {
    return interpret(parseYaml(readFileSync(path, 'utf8'), { merge: true, maxAliasCount: -1 }));
  } catch (error) {
    throw new Error(`The built-in corpus file ${path} cannot be read: ${errorMessage(error)}`, { cause: error });
  }
}
