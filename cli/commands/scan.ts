import { Command } from 'commander';
import { badInput, quote } from '../../domain/common/errors.ts';
import { type ServerFlags, withClient, withServerFlags } from '../client/client.ts';
import { withGateFlags } from '../gate/request.ts';
import { readJob, type ScanFlags } from '../scan/job.ts';
import { runScan, showPlan } from '../scan/run.ts';
import { example, repeated } from '../output/terminal.ts';

const EXAMPLES = example(
  'probeyard scan --target-url http://localhost:8000/v1 --model my-model --quick',
  'probeyard scan --config probeyard.yaml --baseline baseline.json',
  'probeyard scan --config probeyard.yaml -- python app.py',
);

export const scanCommand = (): Command => {
  const command = new Command('scan')
    .description('Scan one target, show a summary, write a report and, if asked, apply a gate')
    .argument('[command...]', 'after "--": starts the application with the tap as its model, and stops it afterwards')
    .option('--target-url <url>', 'the base URL of an OpenAI-compatible API, usually ending in /v1')
    .option('--model <name>', 'the model to ask for')
    .option('--api-key-env <variable>', "the environment variable that holds the target's key")
    .option('--agent <name-or-id>', 'a target that Probeyard already has, instead of --target-url')
    .option('--engine <name>', 'see `probeyard engines list` (default: native)')
    .option('--quick', 'about 30 probes')
    .option('--probes <file>', 'your own probes, in JSON, JSON Lines, YAML or CSV')
    .option('--seed <number>', "decides the sample and the canaries (default: the baseline's, or random)")
    .option('--option <name=value>', "one of the engine's options, as concurrency=8; repeatable", repeated)
    .option('--name <name>', "the campaign's name")
    .option('--max-requests <number>', 'a budget of requests')
    .option('--max-tokens <number>', 'a budget of tokens, for prompts and answers together')
    .option('--max-cost <amount>', "a budget of money, at the target's prices")
    .option('--plan', 'show the calls, tokens, cost and time that the scan would take, and send nothing')
    .option('--fail-fast', 'send the likeliest attacks first, and stop once the gate cannot pass')
    .option('--resume <id>', 'continue a campaign, with a higher budget or a corrected target if one is given')
    .option('--report <file>', '.html, .md, .csv, .sarif, .xml or .json; repeatable (default: HTML)', repeated)
    .option('--no-answers', 'leave every prompt and answer out of the reports');
  return withServerFlags(withGateFlags(command))
    .addHelpText('after', EXAMPLES)
    .action(async (command: string[], flags: ScanFlags & ServerFlags) => {
      // Without the dashes, a stray word would be run as a program.
      if (command.length > 0 && process.argv.at(-command.length - 1) !== '--') {
        throw badInput(`Unexpected ${quote(command[0] ?? '')}. A command that starts the application goes after "--".`);
      }
      const job = readJob(flags, command);
      process.exitCode = await withClient(flags, (client) =>
        (flags.plan ? showPlan : runScan)(client, job, flags.json ?? false),
      );
    });
};
