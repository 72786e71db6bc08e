import { Command } from 'commander';
import { badInput, unknownName } from '../../domain/common/errors.ts';
import { readConfig } from '../config.ts';
import { example, print, say } from '../output/terminal.ts';

const engines = async () => (await import('../../engines/registry.ts')).ENGINES;

export const enginesCommand = () =>
  new Command('engines')
    .description('Install and list the pinned engines')
    .addHelpText('after', example('probeyard engines install garak promptfoo'))
    .addCommand(
      new Command('list')
        .description('Show which engines are installed')
        .addHelpText('after', example('probeyard engines list'))
        .action(list),
    )
    .addCommand(
      new Command('install')
        .description('Install engines, each in an isolated environment')
        .argument('[names...]')
        .option('--all', 'every engine')
        .option('--full', 'with the large optional dependencies, such as those of garak’s model-backed probes')
        .addHelpText('after', example('probeyard engines install garak'))
        .action(install),
    );

async function list(): Promise<void> {
  const { toolsDir } = readConfig();
  for (const { name, tool, description } of await engines()) {
    const state = !tool ? 'built in' : tool.installed({ toolsDir }) ? tool.version : 'not installed';
    print(`${name.padEnd(12)}${state.padEnd(15)}${description}`);
  }
}

async function install(names: string[], { all = false, full = false }): Promise<void> {
  const { toolsDir } = readConfig();
  const known = await engines();
  const unknown = names.find((name) => !known.some((engine) => engine.name === name));
  if (unknown !== undefined)
    throw unknownName(
      'engine',
      unknown,
      known.map(({ name }) => name),
    );
  if (names.length === 0 && !all) throw badInput('Name the engines to install, or pass --all.');

  for (const { name, tool } of known.filter((engine) => all || names.includes(engine.name))) {
    if (tool && (full || !tool.installed({ toolsDir }))) await tool.install({ toolsDir, full, log: say });
    say(tool ? `${name} ${tool.version} is installed.` : `${name} is built in.`);
  }
}
