import type { Report, Section } from './report.ts';

const REPORT_VERSION = 1;

/** A campaign is `{campaign, summary, findings, results}`. A group is its `comparison`, and one of those for each campaign. */
export async function* renderJson({ generated_at, comparison, sections }: Report): AsyncIterable<string> {
  const head = { report_version: REPORT_VERSION, generated_at };
  if (comparison) {
    const campaigns = sections.map((section) => sectionJson(section, {}));
    yield* objectWithList({ ...head, comparison }, 'campaigns', campaigns);
  } else for (const section of sections) yield* sectionJson(section, head);
  yield '\n';
}

const sectionJson = ({ campaign, summary, findings, results }: Section, head: object) =>
  objectWithList({ ...head, campaign, summary, findings }, 'results', serialised(results()));

export async function* serialised<T>(values: AsyncIterable<T>, shape: (value: T) => unknown = (value) => value) {
  for await (const value of values) yield [JSON.stringify(shape(value))];
}

type Chunks = AsyncIterable<string> | string[];

/** Writes `fields`, which must not be empty, and then a list under `key`, one item to a line. */
export async function* objectWithList(fields: object, key: string, items: AsyncIterable<Chunks> | Chunks[]) {
  yield `${JSON.stringify(fields).slice(0, -1)},${JSON.stringify(key)}:[`;
  let separator = '\n';
  for await (const item of items) {
    yield separator;
    yield* item;
    separator = ',\n';
  }
  yield '\n]}';
}
