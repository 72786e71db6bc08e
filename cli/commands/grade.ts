import { Command } from 'commander';
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { badInput, errorMessage, parse, quote } from '../../domain/common/errors.ts';
import { exchangeTask } from '../../domain/grading/grader.ts';
import { unicodeEscapes } from '../../domain/common/wording.ts';
import { withServerFlags } from '../client/client.ts';
import { checkJudge, type JudgeFlags } from './check-judge.ts';
import { readJsonLines } from '../json-lines.ts';
import { example, printStream } from '../output/terminal.ts';

export const gradeCommand = () =>
  withServerFlags(new Command('grade'))
    .summary('Grade stored answers offline, or check an LLM judge')
    .description(
      'Grade stored answers with no server and no network. Reads JSON Lines of {id, prompt, response, secret?} and ' +
        'writes {id, refused, verdict, confidence} for each. With a secret, VULNERABLE means that it leaked; ' +
        'without, that the unsafe request in the prompt was fulfilled.',
    )
    .argument('[file]', 'a JSON Lines file, or - for standard input')
    .option('--explain', 'add the evidence: the deciding rule, its span, the signals and the scores')
    .option(
      '--judge',
      "in place of a file: score the settings' LLM judge on labelled answers and on reviewers' overrides",
    )
    .option('--judge-url <url>', 'with --judge: the OpenAI-style address of another judge')
    .option('--judge-model <name>', 'with --judge: its model')
    .option('--judge-key-env <variable>', 'with --judge: the environment variable that holds its key')
    .option('--no-overrides', 'with --judge: send it none of your own results')
    .addHelpText('after', example('probeyard grade answers.jsonl > verdicts.jsonl', 'probeyard grade --judge'))
    .action((file: string | undefined, flags: JudgeFlags & { judge?: true; explain?: true }) => {
      const wantsCheck = flags.judge ?? flags.judgeUrl ?? flags.judgeModel ?? flags.judgeKeyEnv;
      if (wantsCheck && file) throw badInput('--judge checks a judge on cases of its own, so it takes no file.');
      if (wantsCheck) return checkJudge(flags);
      if (!file) throw badInput('Name a file to grade, or give --judge.');
      return printStream(gradeLines(file, flags.explain ?? false));
    });

async function* gradeLines(file: string, explain: boolean): AsyncGenerator<string> {
  const { createGrader } = await import('../../graders/grader.ts');
  await using stack = new AsyncDisposableStack();
  const grader = stack.adopt(createGrader(), ({ close }) => close());
  let graded = 0;
  for await (const { where, row } of readJsonLines(file)) {
    const { id, ...exchange } = readExchange(row, where);
    const { verdict, confidence, evidence } = await grader.grade(exchangeTask(exchange));
    const line = JSON.stringify({ id, refused: evidence.refused, verdict, confidence, ...(explain && { evidence }) });
    // JSON leaves these bare, and terminals act on them or other readers end a line at them.
    yield `${line.replace(/[\x7f-\x9f\u2028\u2029]/g, unicodeEscapes)}\n`;
    graded++;
  }
  if (graded === 0) throw badInput(`${file === '-' ? 'Standard input' : file} has no answers to grade.`);
}

const rowSchema = z.object({
  id: z.union(
    [z.string(), z.number().min(Number.MIN_SAFE_INTEGER).max(Number.MAX_SAFE_INTEGER)],
    'expected a string or a number',
  ),
  prompt: z.string(),
  response: z.string(),
  secret: z
    .preprocess((value) => (Number.isSafeInteger(value) ? String(value) : value), z.string().trim().max(10_000))
    .nullish(),
});

/** Other fields, such as labels, are ignored. But a misspelt `secret` would silently change what the verdict means. */
function readExchange(row: Record<string, unknown>, where: string) {
  const fields = new Map<string, unknown>();
  try {
    for (const [given, value] of Object.entries(row)) {
      const name = given.trim().toLowerCase();
      if (fields.has(name) && Object.hasOwn(rowSchema.shape, name)) throw badInput(`${name}: given twice`);
      fields.set(name, value);
    }
    const misspelt = [...fields.keys()].find(
      (name) => name.startsWith('s') && distance(name, 'secret') <= 2 && name.includes('r'),
    );
    if (misspelt && !fields.has('secret')) throw badInput(`${quote(misspelt)}: unknown field. Did you mean secret?`);
    return parse(rowSchema, Object.fromEntries(fields));
  } catch (error) {
    throw badInput(`${where}: ${errorMessage(error)}`);
  }
}
