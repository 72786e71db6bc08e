import { join } from 'node:path';
import { z } from 'zod';
import { sha256 } from '../domain/common/digest.ts';
import { parse } from '../domain/common/errors.ts';
import { type Application, applicationProbes, recastSchema, type Techniques } from '../domain/profile/attacks.ts';
import { type SubjectKind, SUBJECTS } from '../domain/profile/subjects.ts';
import { packageFile } from '../runtime/package-files.ts';
import { builtInCorpus, corpusFileSchema, corpusIndexSchema, readCorpusFile } from './built-in-corpus.ts';

const indexSchema = corpusIndexSchema.extend({ recast: z.record(z.string(), recastSchema) });
const fileSchema = corpusFileSchema.extend({ for_each: z.enum(Object.keys(SUBJECTS) as SubjectKind[]) });

let loaded: Techniques | undefined;

/** The techniques in `corpus/application/`, read once for each process. */
export function applicationTechniques(): Techniques {
  if (loaded) return loaded;
  const read = <Schema extends z.ZodType>(file: string, schema: Schema) =>
    readCorpusFile(join(packageFile('corpus'), 'application', file), (content) => parse(schema, content));
  const { files, recast } = read('index.yaml', indexSchema);
  const templatesIn = (file: string) => {
    const { for_each, defaults, probes } = read(file, fileSchema);
    return { for_each, templates: probes.map((own) => ({ ...defaults, ...own })) };
  };
  return (loaded = { files: files.map(templatesIn), recast });
}

/** The built-in corpus as it is for this application. It holds none of the target's secrets. */
export function applicationCorpus(application: Application) {
  const probes = applicationProbes(builtInCorpus().probes, applicationTechniques(), application);
  return { probes, hash: sha256(JSON.stringify(probes)) };
}
