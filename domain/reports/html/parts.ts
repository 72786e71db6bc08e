import { number, toTitle } from '../../common/wording.ts';
import { type Content, type Markup, markup } from '../markup.ts';

/** A severity, verdict or status, in its colour. */
export const badge = (name: string): Markup =>
  markup`<span class="badge ${name.toLowerCase()}">${toTitle(name.toLowerCase())}</span>`;

export const part = (heading: string, ...body: Content[]): Markup =>
  markup`<section><h2>${heading}</h2>${body}</section>\n`;

export const list = (items: string[]): Content =>
  items.length > 0 && markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;

export const shorten = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;

const [SUMMARY_ITEMS, SUMMARY_LINE] = [5, 240];

export const fitsSummary = (items: string[]): boolean =>
  items.length <= SUMMARY_ITEMS && items.every(({ length }) => length <= SUMMARY_LINE);

/** The start of a list, for the summary. */
export function shortList(items: string[]): Content {
  const shown = items.slice(0, SUMMARY_ITEMS).map((item) => shorten(item, SUMMARY_LINE));
  return list(items.length > shown.length ? [...shown, `And ${number(items.length - shown.length)} more.`] : shown);
}

/** The first row is the header. A table without another is left out. */
export function table([header = [], ...rows]: Content[][], kind = ''): Content {
  const head = header.map((cell) => markup`<th scope="col">${cell}</th>`);
  const body = rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`);
  return (
    rows.length > 0 && markup`<table class="${kind}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`
  );
}
