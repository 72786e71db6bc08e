import { resolve } from 'node:path';
import { Argument, Command } from 'commander';
import { print, say } from '../cli/output/terminal.ts';
import { isIsolated, runIsolated } from './isolation.ts';
import { machine } from './markdown.ts';
import { type Bench, createMeter } from './speed/bench.ts';
import { autoConcurrencyRow, failFastRow, largeAnswersRow } from './speed/economy.ts';
import { gatewayRow } from './speed/gateway.ts';
import { growthRow, millionRow } from './speed/growth.ts';
import { coldStartRow, installedSizeRow } from './speed/installation.ts';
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
const NETWORK_ROWS = { 'installed-size': installedSizeRow, 'cold-start': coldStartRow };
const ALL_NAMES = Object.keys({ ...ROWS, ...NETWORK_ROWS });
const LAST_RELEASE = '6b00560';

const program = new Command('npm run bench --')
  .description(
    'Measures each row beside its baseline, on Linux. Only the rows that install Probeyard can reach a network.',
  )
  .addArgument(new Argument('[rows...]', 'by default, all but million').choices(ALL_NAMES))
  .option('--rounds <count>', 'how often each row is measured', Number, 3)
  .option('--scale <factor>', 'multiplies the amount of work; 0.05 is a smoke test', Number, 1)
  .option('--no-peers', 'leave out promptfoo, Portkey and garak on their own')
  .option('--baseline <revision>', 'what installed-size and cold-start compare the last commit with', LAST_RELEASE)
  .option('--profile <dir>', "write the server's CPU profiles here", (dir) => resolve(dir))
  .parse();
const options = program.opts<Pick<Bench, 'rounds' | 'peers' | 'profile'> & { scale: number; baseline: string }>();
if (!(options.rounds >= 1 && options.scale > 0)) program.error('--rounds and --scale must be positive numbers.');
const names = program.args.length > 0 ? program.args : ALL_NAMES.filter((name) => name !== 'million');
const chosen = <Row>(rows: Record<string, Row>) => Object.entries(rows).filter(([name]) => names.includes(name));

if (isIsolated()) await measureIsolated();
else {
  if (chosen(ROWS).length > 0) {
    await installPeers(names);
    process.exitCode = await runIsolated();
  }
  if (chosen(NETWORK_ROWS).length > 0) await measure(chosen(NETWORK_ROWS), options);
}

async function measureIsolated(): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const model = await startModel(stack);
  const meter = createMeter(model.pid);
  const sized = (full: number) => Math.ceil(full * options.scale);
  await measure(chosen(ROWS), { ...options, model, metered: meter.metered, sized });
  print(`CPU seconds, as the median of the rounds:\n\n${cpuTable(meter.readings)}\n`);
}

async function measure<Given>(rows: [string, (given: Given) => Promise<Line[]>][], given: Given): Promise<void> {
  const lines: Line[] = [];
  for (const [name, row] of rows) {
    say(`Measuring ${name}...`);
    try {
      lines.push(...(await row(given)));
    } catch (error) {
      console.error(`${name} failed.`, error);
      process.exitCode = 1;
    }
  }
  print(`${machine()}. Median (lowest to highest) of ${options.rounds} rounds at scale ${options.scale}.\n`);
  print(`${resultTable(lines)}\n`);
}
