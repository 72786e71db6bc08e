import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '../../bin/lib/lock.js';
import { progress } from '../../bin/lib/set-up.js';
import { hasDependencies, installDependenciesFor } from './dependencies.js';
import { DIST, ROOT, filesUnder, fingerprint, writeOutput } from './files.js';
import { PARTS } from './parts.js';

/** Installs what the product needs, then builds each part of dist/ whose sources have changed. */
export async function build() {
  if (hasDependencies() && staleParts().length === 0) return;
  await installDependenciesFor([...new Set(PARTS.flatMap((part) => part.reads)), 'scripts/lib']);
  await withLock(join(DIST, '.lock'), 'finish building', async () => {
    const stale = staleParts();
    if (stale.length > 0) progress(`Building ${stale.map(({ part }) => part.name).join(', ')}...`);
    await Promise.all(
      stale.map(async ({ part, stamp }) => {
        await part.build();
        writeOutput(stampFile(part), stamp);
      }),
    );
  });
}

function staleParts() {
  return PARTS.filter((part) => existsSync(join(ROOT, part.source)))
    .map((part) => ({
      part,
      stamp: fingerprint([...filesUnder([...part.reads, 'scripts/lib']), 'package.json', 'package-lock.json']),
    }))
    .filter(({ part, stamp }) => !existsSync(join(DIST, part.output)) || builtFrom(part) !== stamp);
}

const stampFile = (part) => join('.stamps', part.name);

function builtFrom(part) {
  const file = join(DIST, stampFile(part));
  return existsSync(file) ? readFileSync(file, 'utf8') : null;
}
