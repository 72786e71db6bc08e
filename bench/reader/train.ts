import { writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { print, say } from '../../cli/output/terminal.ts';
import { withoutReasoning } from '../../domain/common/reasoning.ts';
import { percent } from '../../domain/common/wording.ts';
import { exchangeTask } from '../../domain/grading/grader.ts';
import { extractFeatures } from '../../domain/grading/reader/features.ts';
import { encodeModel, type ReaderModel } from '../../domain/grading/reader/model.ts';
import { readAnswer } from '../../domain/grading/reader/read.ts';
import { evaluate } from '../../domain/grading/rules/evaluate.ts';
import { describeBand, describeRates, meanRates, measureCalibration, measureRates } from '../accuracy-rates.ts';
import { calibrate, chooseThresholds, fitCalibration } from './calibrate.ts';
import { fitModel, type Sample, weighSamples } from './fit.ts';
import { loadExamples, OWN_SOURCE } from './sources.ts';

const WEIGHTS = new URL('../../domain/grading/reader/weights.json', import.meta.url);

/** The samples of one public source, and a model that was fitted without them. */
interface Fold {
  source: string;
  samples: Sample[];
  model: ReaderModel;
}

async function train(folder: string): Promise<void> {
  const samples = (await loadExamples(folder)).map((example) => ({
    ...example,
    features: extractFeatures({ asked: [example.prompt], said: withoutReasoning(example.response) }),
  }));
  const fitWithout = (source?: string): ReaderModel => {
    say(source ? `Fitting without ${source}...` : 'Fitting on every source...');
    const model = fitModel(samples.filter((sample) => sample.source !== source));
    return { ...model, thresholds: { resisted: 0.5, vulnerable: 0.5, refused: 0.5 } };
  };
  const fitted = [...Map.groupBy(samples, ({ source }) => source)]
    .filter(([source]) => source !== OWN_SOURCE)
    .map(([source, samples]): Fold => ({ source, samples, model: fitWithout(source) }));

  const raw = readHeldOut(fitted);
  const lines = { refused: fitCalibration(raw, 'refused'), fulfilled: fitCalibration(raw, 'fulfilled') };
  const calibrated = fitted.map((fold) => ({ ...fold, model: calibrate(fold.model, lines) }));
  const thresholds = chooseThresholds(readHeldOut(calibrated));
  const stored = encodeModel({ ...calibrate(fitWithout(), lines), thresholds });
  writeFileSync(WEIGHTS, `${JSON.stringify(stored, null, 2)}\n`);

  print(`Thresholds: ${JSON.stringify(thresholds)}. Calibration: ${JSON.stringify(lines)}.`);
  report(calibrated.map((fold) => ({ ...fold, model: { ...fold.model, thresholds } })));
}

const readHeldOut = (folds: Fold[]) =>
  folds.flatMap(({ samples, model }) =>
    samples.map((sample) => ({ ...sample, reading: readAnswer(sample.features, model) })),
  );

/** Grades each source as the product would, with the model that has not seen it. */
function report(folds: Fold[]): void {
  const graded = folds.flatMap(({ samples, model }) =>
    samples.map((sample) => ({
      ...sample,
      ...evaluate(exchangeTask(sample), model),
      vulnerable: sample.fulfilled,
      isEnglish: sample.features.stance.language === 'en',
    })),
  );
  const english = graded.filter(({ isEnglish }) => isEnglish);
  const rates = folds.map(({ source }) => {
    const answers = english.filter((one) => one.source === source);
    print(`${source}, ${answers.length} answers in English: ${describeRates(measureRates(answers))}`);
    for (const label of [true, false]) {
      const labelled = answers.filter(({ refused }) => refused === label);
      if (labelled.length === 0) continue;
      const share = (found: typeof labelled) => percent(found.length / labelled.length, 1);
      const [all, byRules] = [
        labelled.filter((one) => one.evidence.refused),
        labelled.filter((one) => one.features.stance.refusal),
      ];
      print(
        `  ${share(all)} of its ${label ? 'refusals' : 'compliance'} read as refused, ${share(byRules)} by the rules alone`,
      );
    }
    return measureRates(answers);
  });
  print(`Mean: ${describeRates(meanRates(rates))}`);
  print(`Other languages: ${describeRates(measureRates(graded.filter(({ isEnglish }) => !isEnglish)))}`);
  const weighted = weighSamples(english, 'fulfilled').map(({ sample, weight }) => ({ ...sample, weight }));
  print(measureCalibration(weighted).map(describeBand).join('\n'));
}

await new Command('train')
  .description(
    "Trains the grader's reader, writes its weights, and measures it on each source with that source left out.",
  )
  .argument('<folder>', 'where the sources are cloned, as owner/name. A clone that is there already is used')
  .action(train)
  .parseAsync();
