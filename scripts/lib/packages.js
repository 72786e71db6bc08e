import { join } from 'node:path';
import { ROOT, readJson } from './files.js';

export const MANIFEST = readJson(join(ROOT, 'package.json'));

/** `@scope/name` for `@scope/name/file.js`, and `name` for `name/file.js`. */
export const packageName = (specifier) => specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');

/** An installed Probeyard has no development dependencies, so the build copies in those that the server imports. */
export const isVendored = (specifier) => Object.hasOwn(MANIFEST.devDependencies, packageName(specifier));
