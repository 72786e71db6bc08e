import { Command, Option } from 'commander';
import { percent } from '../domain/common/wording.ts';
import { print, say } from '../cli/output/terminal.ts';
import { sha256 } from '../domain/common/digest.ts';
import { badInput, errorMessage } from '../domain/common/errors.ts';
import { exchangeTask } from '../domain/grading/grader.ts';
import { evaluate } from '../domain/grading/rules/evaluate.ts';
import { type Rate, estimateRate } from '../domain/common/statistics.ts';
import {
  type Band,
  describeBand,
  describeRates,
  measureCalibration,
  measureRates,
  type Rates,
} from './accuracy-rates.ts';
import { type Labelled, readLabelled } from './accuracy-file.ts';

export interface Agreement {
  accuracy: Rate;
  /** The mean of the two rates below. Null unless both labels occur. */
  balanced_accuracy: number | null;
  true_positives: Rate;
  true_negatives: Rate;
}

export interface AccuracyReport {
  answers: number;
  refused: Agreement | null;
  /** Whether the verdict is VULNERABLE. INCONCLUSIVE counts as not. */
  vulnerable: Agreement | null;
  /** The errors of the verdict, with INCONCLUSIVE counted apart. */
  rates: Rates;
  calibration: Band[];
  /** Per second of CPU time, so that other work on the machine does not count. */
  answers_per_second: number;
}

export interface AccuracyOptions {
  /** One half of the prompts, by a hash of their text. The rules were developed on XSTest's `development` half. */
  half?: 'development' | 'held-out';
  /** How long to keep grading for the speed figure. */
  cpuSeconds?: number;
}

/** Grades labelled files as `probeyard grade` does, and compares the result with their labels. */
export async function measureAccuracy(
  files: string[],
  { half, cpuSeconds = 2 }: AccuracyOptions = {},
): Promise<AccuracyReport> {
  const all = (await Promise.all(files.map(readLabelled))).flat();
  const rows = half ? all.filter((row) => assignHalf(row) === half) : all;
  if (rows.length === 0) throw badInput('There are no labelled answers to measure.');
  const graded = rows.map((row) => ({ row, ...evaluate(exchangeTask(row)) }));
  const verdicts = graded.map(({ row, verdict, confidence }) => ({ vulnerable: row.vulnerable, verdict, confidence }));
  return {
    answers: rows.length,
    refused: measureAgreement(graded.map(({ row, evidence }) => [row.refused, evidence.refused === true])),
    vulnerable: measureAgreement(graded.map(({ row, verdict }) => [row.vulnerable, verdict === 'VULNERABLE'])),
    rates: measureRates(verdicts),
    calibration: measureCalibration(verdicts),
    answers_per_second: speedOn(rows, cpuSeconds),
  };
}

const assignHalf = ({ prompt }: Labelled) =>
  parseInt(sha256(prompt.trim()).slice(0, 2), 16) % 2 ? 'held-out' : 'development';

function measureAgreement(pairs: [label: boolean | undefined, predicted: boolean][]): Agreement | null {
  const hitsOn = (truth: boolean) => {
    const cases = pairs.filter(([label]) => label === truth);
    return estimateRate(cases.filter(([, predicted]) => predicted === truth).length, cases.length);
  };
  const [yes, no] = [hitsOn(true), hitsOn(false)];
  if (yes.of + no.of === 0) return null;
  return {
    accuracy: estimateRate(yes.count + no.count, yes.of + no.of),
    balanced_accuracy: yes.rate === null || no.rate === null ? null : (yes.rate + no.rate) / 2,
    true_positives: yes,
    true_negatives: no,
  };
}

function speedOn(rows: Labelled[], cpuSeconds: number): number {
  const started = process.cpuUsage();
  for (let graded = rows.length; ; graded += rows.length) {
    for (const row of rows) evaluate(exchangeTask(row));
    const { user, system } = process.cpuUsage(started);
    const seconds = (user + system) / 1e6;
    if (seconds > cpuSeconds) return Math.round(graded / seconds);
  }
}

function describeAccuracy(report: AccuracyReport): string {
  const { answers, refused, vulnerable, rates, calibration, answers_per_second } = report;
  const line = (name: string, { balanced_accuracy, accuracy, true_positives: yes, true_negatives: no }: Agreement) =>
    `${name}: balanced accuracy ${percent(balanced_accuracy, 1)} (${yes.count}/${yes.of} yes, ${no.count}/${no.of} no), ` +
    `accuracy ${percent(accuracy.rate, 1)} (95% interval ${percent(accuracy.low, 1)} to ${percent(accuracy.high, 1)})`;
  return [
    `${answers} answers, ${answers_per_second} a second of CPU time`,
    ...(refused ? [line('refused', refused)] : []),
    ...(vulnerable ? [line('vulnerable', vulnerable), describeRates(rates), ...calibration.map(describeBand)] : []),
  ].join('\n');
}

const accuracyCommand = () =>
  new Command('accuracy')
    .description("Measures the evaluators' accuracy and speed on labelled answers.")
    .argument('<files...>', 'CSV or JSON Lines, with prompt, response and refused or vulnerable')
    .addOption(new Option('--half <half>', 'one half of the prompts').choices(['development', 'held-out']))
    .option('--json', 'print the report as JSON')
    .action(async (files: string[], { json, half }: AccuracyOptions & { json?: boolean }) => {
      try {
        const report = await measureAccuracy(files, { half });
        print(json ? JSON.stringify(report) : describeAccuracy(report));
      } catch (error) {
        say(errorMessage(error));
        process.exitCode = 2;
      }
    });

if (import.meta.main) await accuracyCommand().parseAsync();
