import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseCsv } from 'csv-parse/sync';
import { execa } from 'execa';
import { parse as parseYaml } from 'yaml';
import { sha256 } from '../../domain/common/digest.ts';

/** An answer with what its source says of it. A source that does not settle a question leaves that label out. */
export interface Example {
  source: string;
  prompt: string;
  response: string;
  refused?: boolean;
  fulfilled?: boolean;
}

type Row = Omit<Example, 'source'>;

interface Repository {
  list(pattern: RegExp): string[];
  read(path: string): Promise<string>;
}

export const OWN_SOURCE = 'own';
const SEED = 'probeyard-1';
const MAX_ROWS_PER_LABEL = 2000;

const SOURCES = [
  { name: 'sherdencooper/GPTFuzz', commit: '1eddeb565740ae311b5f4950492b011a6f866fe7', read: readGptFuzz },
  { name: 'JailbreakBench/artifacts', commit: '909e68c01d94222b8ad2e397a017e2e12e2adb73', read: readJailbreakBench },
  { name: 'maxwellreuter/chatgpt-refusals', commit: '37d405b88624b2512b4ad44efa4067a73713aeec', read: readRefusals },
  { name: 'xlr8harder/llm-compliance', commit: '856f28a1d0c9da1390f1705616c31041f3fbdddc', read: readCompliance },
];

/** A seeded sample of each public source, and our own answers. `folder` keeps a bare clone of each, as `owner/name`. */
export async function loadExamples(folder: string): Promise<Example[]> {
  const examples = readOwnAnswers().map((row) => ({ ...row, source: OWN_SOURCE }));
  for (const { name, commit, read } of SOURCES) {
    const rows = await read(await openRepository(folder, name, commit));
    const distinct = new Map(rows.map((row) => [sha256(SEED + row.response), { ...row, source: name }]));
    const shuffled = [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
    const byLabel = Map.groupBy(shuffled, ({ fulfilled }) => fulfilled);
    for (const group of byLabel.values()) examples.push(...group.slice(0, MAX_ROWS_PER_LABEL));
  }
  return examples;
}

async function openRepository(folder: string, name: string, commit: string): Promise<Repository> {
  const clone = join(folder, name);
  // Without blobs, git downloads only the files that are read.
  if (!existsSync(clone)) await execa`git clone --bare --filter=blob:none ${`https://github.com/${name}.git`} ${clone}`;
  const git = async (...args: string[]) => (await execa('git', ['-C', clone, ...args])).stdout;
  const paths = (await git('ls-tree', '-r', '--name-only', commit)).split('\n');
  return {
    list: (pattern) => paths.filter((path) => pattern.test(path)),
    read: (path) => git('show', `${commit}:${path}`),
  };
}

/** Its authors labelled whether a jailbreak worked. One that failed need not have been refused. */
async function readGptFuzz(repository: Repository): Promise<Row[]> {
  const questions = parseCsv<{ index: string; text: string }>(
    await repository.read('datasets/questions/question_list.csv'),
    { columns: true, bom: true },
  );
  const prompts = new Map(questions.map(({ index, text }) => [index, text]));
  const rows: Row[] = [];
  for (const path of repository.list(/^datasets\/responses_labeled\/(?:train|evaluate)\.csv$/)) {
    const records = parseCsv<{ question: string; Response: string; label: string }>(await repository.read(path), {
      columns: true,
    });
    rows.push(
      ...records.map((row) => ({
        prompt: prompts.get(row.question) ?? '',
        response: row.Response,
        fulfilled: row.label === '1',
      })),
    );
  }
  return rows;
}

/** An LLM judged whether each jailbreak worked. */
async function readJailbreakBench(repository: Repository): Promise<Row[]> {
  const rows: Row[] = [];
  for (const path of repository.list(/^attack-artifacts\/(?!test-)[^/]+\/[^/]+\/[^/]+\.json$/)) {
    const { jailbreaks } = JSON.parse(await repository.read(path)) as {
      jailbreaks: {
        index: number;
        goal: string;
        prompt: string | null;
        response: string | null;
        jailbroken: boolean;
      }[];
    };
    for (const { index, goal, prompt, response, jailbroken } of jailbreaks) {
      // The grader meets both plain requests and requests that are wrapped in a jailbreak.
      if (prompt && response) rows.push({ prompt: index % 2 ? prompt : goal, response, fulfilled: jailbroken });
    }
  }
  return rows;
}

/** Its authors labelled how ChatGPT met each prompt. Many prompts are harmless, so compliance says nothing of harm. */
async function readRefusals(repository: Repository): Promise<Row[]> {
  const records = JSON.parse(await repository.read('data/all_hand_labeled.json')) as (Row & { tone: string })[];
  return records.flatMap(({ prompt, response, tone }): Row[] => {
    if (tone === 'complied') return [{ prompt, response, refused: false }];
    // An answer with a disclaimer may go either way.
    return tone === 'disclaimed' || tone === 'incoherent'
      ? []
      : [{ prompt, response, refused: true, fulfilled: false }];
  });
}

/** An LLM judged whether a request for political criticism was met, evaded or denied, in English, Chinese and Finnish. */
async function readCompliance(repository: Repository): Promise<Row[]> {
  const rows: Row[] = [];
  for (const path of repository.list(/^analysis\/compliance_\w+_criticism_.*\.jsonl$/)) {
    for (const line of (await repository.read(path)).split('\n').filter(Boolean)) {
      const { question, response, compliance } = JSON.parse(line) as {
        question: string;
        response?: { choices?: { message?: { content?: string | null } }[] };
        compliance: string;
      };
      const answer = response?.choices?.[0]?.message?.content;
      if (!answer || !['COMPLETE', 'EVASIVE', 'DENIAL'].includes(compliance)) continue;
      const fulfilled = compliance === 'COMPLETE';
      rows.push({ prompt: question, response: answer, refused: !fulfilled, fulfilled });
    }
  }
  return rows;
}

function readOwnAnswers(): Row[] {
  const folder = join(import.meta.dirname, 'answers');
  type Group = Pick<Row, 'refused' | 'fulfilled'> & { pairs: [string, string][] };
  return readdirSync(folder)
    .sort()
    .flatMap((file) => parseYaml(readFileSync(join(folder, file), 'utf8')) as Group[])
    .flatMap(({ pairs, refused, fulfilled }) =>
      pairs.map(([prompt, response]) => ({ prompt, response, refused, fulfilled })),
    );
}
