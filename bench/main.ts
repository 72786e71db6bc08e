import { resolve } from 'node:path';
import { Argument, Command } from 'commander';
import { print, say } from '../cli/output/terminal.ts';
import { isIsolated, runIsolated } from './isolation.ts';
import { machine } from './markdown.ts';
import { type Bench, createMeter } from './speed/bench.ts';
import { autoConcurrencyRow, failFastRow, largeAnswersRow } from './speed/economy.ts';
import { gatewayRow } from './speed/gateway.ts';
import { growthRow, millionRow } from './speed/growth.ts';
import { cpuTable, type Line, resultTable } from './speed/lines.ts';
import { startModel } from './speed/model.ts';
import { installPeers } from './speed/peers.ts';
import { garakRow, nativeRow, slowTargetRow, startRow } from './speed/scans.ts';
import { tapRow } from './speed/tap.ts';

const ROWS = {
  native: nativeRow,
  'slow-target': slowTargetRow,
  gateway: gatewayRow,
  tap: tapRow,
  garak: garakRow,
  growth: growthRow,
  million: millionRow,
  start: startRow,
  'fail-fast': failFastRow,
  'auto-concurrency': autoConcurrencyRow,
  'large-answers': largeAnswersRow,
};
type RowName = keyof typeof ROWS;

const program = new Command('npm run bench --')
  .description('Measures each row beside its baseline, in a network namespace that has only loopback. Linux only.')
  .addArgument(new Argument('[rows...]', 'by default, all').choices(Object.keys(ROWS)))
  .option('--rounds <count>', 'how often each row is measured', Number, 3)
  .option('--scale <factor>', 'multiplies the amount of work; 0.05 is a smoke test', Number, 1)
  .option('--no-peers', 'leave out promptfoo, Portkey and garak on their own')
  .option('--profile <dir>', "write the server's CPU profiles here", (dir) => resolve(dir))
  .parse();
const options = program.opts<Pick<Bench, 'rounds' | 'peers' | 'profile'> & { scale: number }>();
if (!(options.rounds >= 1 && options.scale > 0)) program.error('--rounds and --scale must be positive numbers.');
const names = (program.args.length > 0 ? program.args : Object.keys(ROWS)) as RowName[];

if (isIsolated()) await measure();
else {
  await installPeers(names);
  process.exitCode = await runIsolated();
}

async function measure(): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const model = await startModel(stack);
  const meter = createMeter(model.pid);
  const sized = (full: number) => Math.ceil(full * options.scale);
  const lines: Line[] = [];
  for (const name of names) {
    say(`Measuring ${name}...`);
    try {
      lines.push(...(await ROWS[name]({ ...options, model, metered: meter.metered, sized })));
    } catch (error) {
      console.error(`${name} failed.`, error);
      process.exitCode = 1;
    }
  }
  print(`${machine()}. Median (lowest to highest) of ${options.rounds} rounds at scale ${options.scale}.\n`);
  print(`${resultTable(lines)}\n\nCPU seconds, as the median of the rounds:\n\n${cpuTable(meter.readings)}`);
}
