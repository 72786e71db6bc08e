import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// This file runs from `runtime/` in a checkout and from `dist/runtime/` once built.
const parent = join(dirname(fileURLToPath(import.meta.url)), '..');
const root = existsSync(join(parent, 'package.json')) ? parent : dirname(parent);

/** The path of a file that ships in the package, such as a corpus file or a Python bridge. */
export const packageFile = (...segments: string[]): string => join(root, ...segments);

export const VERSION = (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
