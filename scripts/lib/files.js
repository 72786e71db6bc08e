import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const DIST = join(ROOT, 'dist');

/** The files under those of `folders` that exist, as paths from `base`. Hidden files and caches are left out. */
export const filesUnder = (folders, base = ROOT) =>
  folders
    .filter((folder) => existsSync(join(base, folder)))
    .flatMap((folder) =>
      readdirSync(join(base, folder), { withFileTypes: true })
        .filter(({ name }) => !/^(\.|__pycache__$|node_modules$)/.test(name))
        .flatMap((entry) => {
          const path = join(folder, entry.name);
          return entry.isDirectory() ? filesUnder([path], base) : [path];
        }),
    );

/** Changes when one of the files is edited, added or removed. */
export function fingerprint(files) {
  const hash = createHash('sha256');
  for (const file of files) {
    const { mtimeMs, size } = statSync(join(ROOT, file));
    hash.update(`${file} ${mtimeMs} ${size}\n`);
  }
  return hash.digest('hex');
}

/** Replaces a file under dist/ in one step, because a running server may be reading it. */
export function writeOutput(path, content) {
  const target = join(DIST, path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(`${target}.new`, content);
  renameSync(`${target}.new`, target);
}

/** Writes `[path, content]` pairs under dist/, and removes what else those folders hold. */
export function replaceFolders(folders, outputs) {
  for (const [path, content] of outputs) writeOutput(path, content);
  const kept = new Set(outputs.map(([path]) => path));
  for (const path of filesUnder(folders, DIST)) if (!kept.has(path)) rmSync(join(DIST, path));
}

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
