// `npm run docs` rewrites the manual's option tables from the schemas.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAGES, readPage, ROOT, withCurrentTables } from './pages.ts';

for (const page of PAGES) {
  const text = readPage(page);
  const current = await withCurrentTables(text);
  if (current === text) continue;
  writeFileSync(join(ROOT, page), current);
  console.log(`Updated ${page}`);
}
