import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, readJson } from './files.js';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|notice|copying|third.?party)/i;

/** The name, version and licence texts of every package that esbuild read for a bundle. */
export function collectLicences(metafile) {
  const folders = new Set(Object.keys(metafile.inputs).flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  const notices = new Set(Array.from(folders, (folder) => describePackage(join(ROOT, folder))));
  return [...notices].sort().join(`\n\n${'-'.repeat(80)}\n\n`);
}

function describePackage(folder) {
  const { name, version, license, author } = readJson(join(folder, 'package.json'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  const by = author ? `, by ${author.name ?? author}` : '';
  return [`${name} ${version} (${license})${by}`, ...texts].join('\n\n');
}
