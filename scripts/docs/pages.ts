import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { optionTable } from './option-table.ts';
import { TABLES } from './tables.ts';

export const ROOT = join(import.meta.dirname, '../..');

/** The manual's pages, as paths from the repository's root. */
export const PAGES = ['README.md', ...globSync('docs/*.md', { cwd: ROOT }).sort()];

export const GENERATED_TABLE = /<!-- generated:(\S+) -->[^]*?<!-- end -->/g;

export const readPage = (page: string): string => readFileSync(join(ROOT, page), 'utf8');

/** A page's text, with each marked table written afresh from its schema. */
export async function withCurrentTables(text: string): Promise<string> {
  const filled = text.replace(GENERATED_TABLE, (_, name: string) => {
    const fields = TABLES[name];
    if (!fields) throw new Error(`There is no table named ${name} in scripts/docs/tables.ts.`);
    return `<!-- generated:${name} -->\n\n${optionTable(fields)}\n\n<!-- end -->`;
  });
  return format(filled, { ...(await resolveConfig(join(ROOT, 'README.md'))), parser: 'markdown' });
}
