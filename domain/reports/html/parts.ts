import { toTitle } from '../../common/wording.ts';
import { type Content, type Markup, markup } from '../markup.ts';

/** A severity, verdict or status, in its colour. */
export const badge = (name: string): Markup =>
  markup`<span class="badge ${name.toLowerCase()}">${toTitle(name.toLowerCase())}</span>`;

export const part = (heading: string, ...body: Content[]): Markup =>
  markup`<section><h2>${heading}</h2>${body}</section>\n`;

export const list = (items: string[]): Content =>
  items.length > 0 && markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;

/** The first row is the header. A table without another is left out. */
export function table([header = [], ...rows]: Content[][], kind = ''): Content {
  const head = header.map((cell) => markup`<th scope="col">${cell}</th>`);
  const body = rows.map((row) => markup`<tr>${row.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`);
  return (
    rows.length > 0 && markup`<table class="${kind}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`
  );
}
