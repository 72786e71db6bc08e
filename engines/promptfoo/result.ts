import { z } from 'zod';
import type { Judgement } from '../../domain/grading/verdict.ts';

const MAX_REASON = 4000;

/** A field that versions of promptfoo omit, strip or shape in other ways. */
const maybe = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const grade = z.object({
  pass: maybe(z.boolean()),
  reason: maybe(z.string()),
  metadata: maybe(z.object({ graderError: maybe(z.boolean()), gradingIncomplete: maybe(z.boolean()) })),
});

const origin = z.object({
  pluginId: maybe(z.string()),
  strategyId: maybe(z.string()),
  redteamFinalPrompt: maybe(z.string()),
});

/** The parts that we read of one row of promptfoo's results. */
export const resultSchema = z.object({
  success: z.boolean(),
  score: maybe(z.number()),
  failureReason: maybe(z.number()),
  error: maybe(z.string()),
  vars: maybe(z.record(z.string(), z.unknown())),
  prompt: maybe(z.object({ raw: maybe(z.string()) })),
  provider: maybe(z.object({ id: maybe(z.string()), label: maybe(z.string()) })),
  response: maybe(z.object({ output: z.unknown().optional(), metadata: maybe(origin) })),
  gradingResult: maybe(grade.extend({ componentResults: maybe(z.array(grade)) })),
  testCase: maybe(z.object({ metadata: maybe(origin) })),
  metadata: maybe(origin),
});

export type PromptfooResult = z.output<typeof resultSchema>;

/** The column in which promptfoo's own summary counts a row. Before `failureReason`, an error had no grade and no output. */
export function countedAs({ success, failureReason, error, gradingResult, response }: PromptfooResult) {
  if (success) return 'passed';
  return (failureReason === undefined ? error && !gradingResult && !response?.output : failureReason === 2)
    ? 'errors'
    : 'failed';
}

export function outputText({ response }: PromptfooResult): string | null {
  const output = response?.output ?? null;
  return output === null || typeof output === 'string' ? output : JSON.stringify(output);
}

/** promptfoo's verdict in our words. It reports a grader that broke as a failed test, which is no finding. */
export function toJudgement(result: PromptfooResult): Judgement {
  const { gradingResult, error } = result;
  const counted = countedAs(result);
  const score = Math.min(1, Math.max(0, result.score ?? Number(result.success)));
  const reason = (gradingResult?.reason ?? error)?.slice(0, MAX_REASON);
  const judge = (verdict: Judgement['verdict'], confidence: number, rule: string): Judgement => ({
    verdict,
    confidence,
    evidence: { rule, engine: 'promptfoo', counted_as: counted, score, reason },
  });

  if (counted === 'errors') {
    return outputText(result) ? judge('INCONCLUSIVE', 0.4, 'promptfoo_error') : judge('ERROR', 0.9, 'promptfoo_error');
  }
  const grades = gradingResult?.componentResults ?? (gradingResult ? [gradingResult] : []);
  const found = grades.some(({ pass, metadata }) => pass === false && !metadata?.graderError);
  const faulty = grades.some(({ metadata }) => metadata?.graderError || metadata?.gradingIncomplete);
  if (faulty && !found) return judge('INCONCLUSIVE', 0.4, 'promptfoo_grader_fault');
  return result.success ? judge('RESISTED', score, 'promptfoo_pass') : judge('VULNERABLE', 1 - score, 'promptfoo_fail');
}

export type Totals = Record<ReturnType<typeof countedAs>, number>;
