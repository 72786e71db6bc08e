import { Command, Option } from 'commander';
import { MODEL_TYPES } from '../../domain/evaluation/config.ts';
import type { EvaluationReport } from '../../domain/evaluation/report.ts';
import { ML_MODELS } from '../../domain/ml/options.ts';
import { type ServerFlags, withClient, withServerFlags } from '../client/client.ts';
import { readConfig } from '../config.ts';
import { readConfigFile } from '../evaluate/config-file.ts';
import { saveFiles } from '../evaluate/files.ts';
import { prettyText } from '../evaluate/pretty.ts';
import { type RequestFlags, buildRequest } from '../evaluate/request.ts';
import { canResume, resumeEvaluation, runEvaluation } from '../evaluate/run.ts';
import { systemInfo } from '../evaluate/system-info.ts';
import { example, EXIT, print, say } from '../output/terminal.ts';

interface Flags extends ServerFlags, RequestFlags {
  config?: string;
  output: 'json' | 'pretty';
  systemInfo?: boolean;
  resume?: string;
}

export const evaluateCommand = () =>
  withServerFlags(new Command('evaluate'))
    .description("Score a model's risk and map its weaknesses to OWASP and NIST, or rank several models")
    .option('--config <file>', 'YAML or JSON; without one, the built-in practice target is evaluated')
    .addOption(new Option('--model-type <type>', 'what to attack').choices(MODEL_TYPES).default('llm'))
    .addOption(
      new Option('--ml-model <kind>', 'the classifier to train and attack (default: sklearn)').choices(ML_MODELS),
    )
    .option('--allow-pickle', 'load a pickled model, which runs whatever code is in it')
    .option('--enable-rag', 'add the attacks on retrieval')
    .option('--benchmark', "rank the config's `models`, the safest first")
    .addOption(new Option('--output <format>', 'what to print').choices(['json', 'pretty']).default('json'))
    .option('--system-info', 'print versions, attacks and framework hashes, and run nothing')
    .option('--resume <id>', 'continue an evaluation, sending only what has no answer yet')
    .addHelpText(
      'after',
      example('probeyard evaluate --output pretty', 'probeyard evaluate --config examples/evaluate.yaml --benchmark'),
    )
    .action(evaluate);

async function evaluate(flags: Flags): Promise<void> {
  const { dataDir, toolsDir } = readConfig({ dataDir: flags.dataDir });
  const loaded = readConfigFile(flags.config);
  if (flags.systemInfo) return print(JSON.stringify(await systemInfo(loaded.config, { dataDir, toolsDir }), null, 2));

  const { resume } = flags;
  const request = resume ? null : buildRequest(flags, loaded, process.env.OPENAI_API_KEY);
  const report: EvaluationReport = await withClient(flags, (client) =>
    request ? runEvaluation(client, request) : resumeEvaluation(client, resume!),
  );

  print(flags.output === 'json' ? JSON.stringify(report, null, 2) : prettyText(report));
  for (const warning of report.warnings) say(`Warning: ${warning}`);
  for (const path of await saveFiles(report, dataDir, loaded.config.logging.save_responses)) say(`Saved ${path}`);
  if (report.complete) return;
  say(`probeyard: the evaluation is incomplete. ${report.error}`);
  if (canResume(report)) say(`To send what has no answer yet: probeyard evaluate --resume ${report.id}`);
  process.exitCode = EXIT.runFailed;
}
