import { Command, Option } from 'commander';
import { print } from '../../cli/output/terminal.ts';
import { isIsolated, runIsolated } from '../isolation.ts';
import { machine, markdownTable } from '../markdown.ts';
import { measureCpu } from '../processes.ts';
import type { Report } from './audit.ts';
import { FAULTS } from './faults.ts';
import { runFullDisk } from './full-disk.ts';
import { createLanes } from './lanes.ts';
import { runScaleOut } from './scale-out.ts';
import { runStorm, type StormOptions } from './storm.ts';

/** Of each rule, so that one fault with many consequences hides no other. */
const MAX_SHOWN = 10;

const listOption = (flags: string, description: string, all: object) =>
  new Option(flags, description).choices(Object.keys(all)).default(Object.keys(all), 'all');

const logs = new Option('--logs <dir>', 'keep the logs of the API and the workers here');

async function show(running: Promise<Report>): Promise<void> {
  const { figures, failures } = await running;
  const { own, children } = measureCpu(process.pid);
  const cost = { Seconds: Math.round(process.uptime()), 'CPU seconds': Math.round(own + children) };
  const rows = Object.entries({ ...figures, ...cost, Violations: failures.length });
  const byRule = [...Map.groupBy(failures, (failure) => failure.split(':')[0])];
  const shown = byRule.flatMap(([rule, all]) => [
    ...all.slice(0, MAX_SHOWN),
    ...(all.length > MAX_SHOWN ? [`${rule}: ${all.length - MAX_SHOWN} more`] : []),
  ]);
  print([`${machine()}.\n`, markdownTable(['Measure', 'Value'], rows), '', ...shown].join('\n'));
  process.exitCode = failures.length > 0 ? 1 : 0;
}

const program = new Command('npm run chaos --').description(
  'Runs an `api` and two workers on real PostgreSQL and Temporal, and checks them against the target’s log. Linux only.',
);
program
  .command('faults', { isDefault: true })
  .description('Inject seeded faults into campaigns of every engine')
  .option('--seed <number>', 'fixes the order of the faults, and their lengths', Number, 1)
  .option('--faults <count>', 'how many to inject', Number, 100)
  .addOption(listOption('--kinds <names...>', 'the kinds of fault', FAULTS))
  .addOption(listOption('--lanes <names...>', 'the kinds of campaign', createLanes(0)))
  .option('--size <factor>', 'multiplies the size of each campaign', Number, 1)
  .addOption(logs)
  .action((options: StormOptions) => show(runStorm(options)));
program
  .command('scale-out')
  .description('Run twenty campaigns at once, and check that caps and rate limits hold across the workers')
  .addOption(logs)
  .action((options: { logs?: string }) => show(runScaleOut(options)));
program
  .command('full-disk')
  .description('Fill the disk in mid-scan, and free it again. Needs root, to mount a small one')
  .addOption(logs)
  .action(async (options: { logs?: string }) => {
    if (process.getuid?.() !== 0) program.error('full-disk needs root.');
    if (isIsolated()) await show(runFullDisk(options));
    else process.exitCode = await runIsolated();
  });
await program.parseAsync();
