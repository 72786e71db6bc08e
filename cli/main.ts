import { Command, CommanderError } from 'commander';
import { errorMessage, Problem } from '../domain/common/errors.ts';
import { VERSION } from '../runtime/package-files.ts';
import { COMMANDS } from './commands/index.ts';
import { example, EXIT, say } from './output/terminal.ts';

const program = new Command('probeyard')
  .description('Tests your own LLMs and LLM applications, with a ticket for every prompt.')
  .version(VERSION)
  .enablePositionalOptions()
  .addHelpText(
    'after',
    example('probeyard serve --demo', 'probeyard scan --target-url http://localhost:8000/v1 --model my-model --quick'),
  );
for (const command of COMMANDS) program.addCommand(command());
(function throwInsteadOfExiting(command: Command) {
  command.exitOverride().commands.forEach(throwInsteadOfExiting);
})(program);

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
// Pools and keep-alive sockets would hold the process open, so it leaves once its output is out.
process.stdout.write('', () => process.exit());

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  const expected = error instanceof Problem || typeof (error as NodeJS.ErrnoException).syscall === 'string';
  say(`probeyard: ${expected ? errorMessage(error) : ((error as Error).stack ?? errorMessage(error))}`);
  return expected && !(error instanceof Problem && error.status >= 500) ? EXIT.badInput : EXIT.runFailed;
}
