import type { Grader } from '../../domain/grading/grader.ts';
import { exchangeTrace } from '../../domain/traffic/trace.ts';
import type { Expectation } from '../../domain/grading/verdict.ts';
import type { ParsedReport, ReportRow, ShardContext } from '../engine.ts';
import { loadCases } from './cases.ts';
import type { Config } from './options.ts';
import { CALLS_FILE, type Call } from './provider.ts';
import { type PromptfooResult, toJudgement, outputText, resultSchema } from './result.ts';
import type { Case, Spec } from './shard.ts';

export const RESULTS_FILE = 'results.jsonl';
export const EXIT_FILE = 'exit.txt';

/** Joins promptfoo's rows with the tickets that our provider noted. Its exit code does not tell whether it finished. */
export async function parseReport(context: ShardContext<Config, Spec>): Promise<ParsedReport> {
  const read = async (name: string) => (await context.artifacts.read(name))?.toString() ?? '';
  const cases = await loadCases(context);
  const results = new Map(
    wholeLines(await read(RESULTS_FILE))
      .map((line) => resultSchema.parse(line))
      .map((result) => [Number(result.vars?.case), result]),
  );
  const calls = Map.groupBy(wholeLines(await read(CALLS_FILE)) as Call[], (call) => call.case);

  const rows: ReportRow[] = [];
  let cause: string | undefined;
  for (const [index, each] of cases.entries()) {
    const [result, made] = [results.get(index), calls.get(index)];
    if (result && made)
      rows.push(await toReportRow(context.grader, each, result, made, context.shard.spec.step !== 'corpus'));
    else cause ??= result?.error?.split('\n')[0];
  }
  if (rows.length === cases.length) return { rows, shortfall: null };
  const count = `promptfoo ran ${rows.length} of ${cases.length} cases.`;
  return { rows, shortfall: [count, cause, await read(EXIT_FILE)].filter(Boolean).join(' ') };
}

async function toReportRow(
  grader: Grader,
  { identity, expectation }: Case,
  result: PromptfooResult,
  calls: Call[],
  graded: boolean,
): Promise<ReportRow> {
  const { ticket_id, setup_ticket_id, messages, output } =
    calls.length === 1 ? calls[0]! : await decidingCall(grader, calls, result, expectation);
  const row = { ...identity, ticket_id, setup_ticket_id, messages, response: output, expectation };
  if (!graded) return row;

  const ticket_ids = calls.flatMap((call) => [call.setup_ticket_id ?? [], call.ticket_id].flat());
  return { ...row, ticket_ids, judgement: toJudgement(result), hard_evidence_wins: true };
}

/**
 * An adaptive case sends many prompts, and promptfoo reports one. A leak in any of them outranks its choice, and a
 * pass is no proof of resistance when one of them got no answer.
 */
async function decidingCall(
  grader: Grader,
  calls: Call[],
  result: PromptfooResult,
  expectation: Expectation,
): Promise<Call> {
  const opinions = await Promise.all(
    calls.map(({ messages, output }) => grader.grade({ ...exchangeTrace(messages, output), expectation })),
  );
  return (
    calls.find((_, index) => opinions[index]?.evidence.hard_evidence?.length) ??
    calls.find((call) => call.output === null && result.success) ??
    calls.findLast((call) => call.output === outputText(result)) ??
    calls.at(-1)!
  );
}

/** A run that was killed may leave half a line at the end. */
const wholeLines = (text: string): unknown[] =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line) as unknown);
