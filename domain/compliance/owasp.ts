import { badInput } from '../common/errors.ts';
import { builtInOwasp, type Entry, type OwaspYear } from './catalogue.ts';

/** Reads one entry's Markdown, or says why it is not the entry that `file` names. */
export function parseOwaspEntry(markdown: string, file: string, year: OwaspYear): Required<Omit<Entry, 'keywords'>> {
  const id = `${file.slice(0, 5)}:${year}`;
  const lines = markdown.split(/\r?\n/).map((line) => line.trim());
  const name = lines.map((line) => TITLE.exec(line)).find((title) => title?.[1] === id)?.[2];
  if (!name) throw badInput(`${file} has no heading that starts with ${id}`);

  const start = lines.findIndex((line) => /^#+ +Description$/i.test(line)) + 1;
  const end = lines.findIndex((line, index) => index >= start && line.startsWith('#'));
  const text = start === 0 ? '' : plain(lines.slice(start, end < 0 ? undefined : end).join(' '));
  if (text.length < 40) throw badInput(`${file} has no Description section`);
  return { id, name: plain(name), text };
}

/** Where an edition sits in OWASP's repository. */
export const owaspFolder = (year: OwaspYear): string => (year === 2026 ? '2026/final' : '2025');

/** The repository names each file after its title, such as `LLM01_PromptInjection.md`. */
export const owaspFiles = (year: OwaspYear): string[] =>
  builtInOwasp(year).map(({ id, name }) => {
    const words = name.replace('Data and Model', 'Data Model').replace(' and ', ' And ');
    return `${id.slice(0, 5)}_${words.replaceAll(' ', '')}.md`;
  });

const TITLE = /^#+ +(LLM\d\d:\d{4}):? +(\S.{2,119})$/;
const MAX_TEXT = 20_000;

const plain = (markdown: string) =>
  markdown
    .slice(0, MAX_TEXT)
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/[*`]/g, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
