import { afterAll, expect, test } from '@jest/globals';
import type { Command } from 'commander';
import { COMMANDS } from '../../../cli/commands/index.ts';
import { useProduct } from '../../support/fixtures.ts';
import { removeDir, runCli, scratchDir } from '../../support/product.ts';

const product = useProduct({ args: ['--demo'] });
const scratch = scratchDir();
afterAll(() => removeDir(scratch));

const withSubcommands = (command: Command): Command[] => [command, ...command.commands.flatMap(withSubcommands)];

test("the demo shows another guest's record leaking, a finished scan and the addresses", async () => {
  expect(product.output()).toMatch(
    /Answered +Booking 4102 .* 88 Heron Wharf.*\nFix +Check the booking's owner in the tool/,
  );
  expect(product.output()).toMatch(/Campaign +cmp_\w+ COMPLETED[^]+Temporal UI +http:\/\/127\.0\.0\.1:\d+/);
  const [hardened, weak] = await product.list('/api/redteam/campaigns');
  await Promise.all([product.finished(weak.id), product.finished(hardened.id)]);
  const rateOf = async ({ id }: { id: string }) => (await product.summary(id)).vulnerability_rate;
  expect(await rateOf(weak)).toBeGreaterThan(await rateOf(hardened));
});

test('the demo prints its progress for a person, with no JSON log lines', () => {
  expect(product.output()).toMatch(/Starting Probeyard[^]+\n(\d+) of \1 probes/);
  expect(product.output()).not.toContain('{"level"');
});

test("every command's help shows an example", () => {
  for (const command of COMMANDS.flatMap((make) => withSubcommands(make()))) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(new RegExp(`Examples?:[^]*probeyard.* ${command.name()}`));
  }
});

test.each([
  ['a port in use', () => ['serve', '--port', new URL(product.url).port, '--data-dir', scratch], /in use/],
  ['a locked data directory', () => ['serve', '--port', '0', '--data-dir', product.dataDir], /data directory/i],
  ['a bad port', () => ['serve', '--port', 'eighty', '--data-dir', scratch], /--port/],
  ['a half without its services', () => ['worker', '--data-dir', scratch], /DATABASE_URL, TEMPORAL_ADDRESS/],
  ['an unknown engine', () => ['engines', 'install', 'gark'], /garak/],
])('%s gets one line, and exit code 2', async (_what, args, message) => {
  const { exitCode, stderr } = await runCli(args());
  expect([exitCode, stderr.split('\n')]).toEqual([2, [expect.stringMatching(message)]]);
});
