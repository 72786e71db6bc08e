import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { Command, Option } from 'commander';
import { join } from 'shlex';
import { badInput, quote } from '../../domain/common/errors.ts';
import { decodeText } from '../../domain/common/utf8.ts';
import type { Discovery } from '../../services/targets/discover.ts';
import { type ServerFlags, withClient, withServerFlags } from '../client/client.ts';
import { writeProject } from '../init/project-text.ts';
import { discoverThroughTap, readTapSetup, type TapFlags } from '../init/tap.ts';
import { requireWritable } from '../output/report-file.ts';
import { example, EXIT, labelled, print, repeated, say } from '../output/terminal.ts';
import { readUserText } from '../read-file.ts';
import { variablesFile, variablesText } from '../scan/variables.ts';

interface InitFlags extends ServerFlags, TapFlags {
  from?: string;
  message?: string;
  model?: string;
  output: string;
  force?: boolean;
}

const EXAMPLES = example(
  'probeyard init https://shop.example/chat',
  `probeyard init curl https://shop.example/chat --json '{"message": "Hello"}'`,
  'probeyard init --from request.txt',
  "probeyard init --tap https://llm.example/v1 --start 'python app.py' http://127.0.0.1:8000/chat",
);

export const initCommand = (): Command => {
  const command = new Command('init')
    .description('Write a project file for an application, from its address or a curl command')
    .argument('[request...]', 'an address or a curl command, after any options (default: standard input)')
    .option('--from <file>', 'a file with the curl command')
    .option('--message <text>', 'the message that the command carries, if the wrong field is taken for it')
    .option('--model <name>', "the model, when the address is a model's API")
    .option('--tap <url>', "the base URL of the application's model: looks inside it, and proposes its profile")
    .addOption(new Option('--tap-kind <kind>', "that model's API").choices(['openai', 'anthropic']).default('openai'))
    .option('--api-key-env <variable>', "the environment variable that holds that model's key")
    .option('--start <command>', 'starts the application with the tap as its model, and stops it')
    .option('--tap-key-env <variable>', "instead of --start: the key with which it already calls the server's tap")
    .option('--task <text>', 'an ordinary request, which shows the tap what the application does; repeatable', repeated)
    .option('--output <file>', 'the file to write', 'probeyard.yaml')
    .option('--force', 'replace files that exist')
    .passThroughOptions();
  return withServerFlags(command).addHelpText('after', EXAMPLES).action(init);
};

async function init(words: string[], flags: InitFlags, command: Command): Promise<void> {
  // Only what follows `curl` is curl's. Options may follow an address, or a command that is one quoted word.
  if (words.length > 1 && !/^curl(\.exe)?$/i.test(words[0] ?? '')) {
    const { operands, unknown } = command.passThroughOptions(false).parseOptions(words.splice(1));
    const [extra] = [...unknown, ...operands];
    if (extra) throw badInput(`Unexpected ${quote(extra)}. Give one address, or a command that starts with curl.`);
  }
  const { output, force, message, model } = flags;
  const secretsFile = variablesFile(output);
  const refuseExisting = (file: string) => {
    if (!force && existsSync(file)) throw badInput(`${file} exists. Use --force to replace it, or --output.`);
  };
  refuseExisting(output);
  requireWritable(output);
  const setup = readTapSetup(flags);
  const request = await readRequest(words, flags.from);
  const [found, seen] = await withClient(flags, async (client) => {
    const discover = () => client.post<Discovery>('/api/agents/discover', { request, message, model });
    return setup ? discoverThroughTap(client, flags, setup, request, discover) : ([await discover()] as const);
  });

  const { text, variables } = writeProject(found, seen);
  if (variables.size > 0) {
    refuseExisting(secretsFile);
    const saved = variablesText(variables);
    rmSync(secretsFile, { force: true }); // A file that exists would keep its own permissions.
    writeFileSync(secretsFile, saved, { mode: 0o600, flag: 'wx' });
  }
  writeFileSync(output, text, { flag: force ? 'w' : 'wx' });

  if (found.answer !== null) print(labelled('Answer', quote(found.answer)));
  print(labelled('Wrote', output));
  if (variables.size > 0) print(labelled('Secrets', `${secretsFile}, which must stay out of version control`));
  found.notes.forEach((note) => say(note));
  if (found.problem) {
    say(`The file needs your help: ${found.problem}`);
    process.exitCode = EXIT.runFailed;
  } else
    print(
      `\nFill in its profile, then run: probeyard scan --config ${join([output])}${flags.start ? ` -- ${flags.start}` : ''}`,
    );
}

async function readRequest(words: string[], file: string | undefined): Promise<string> {
  if (file !== undefined && words.length > 0) throw badInput('--from: give either a file or a request, not both.');
  if (file !== undefined) return readUserText('request file', file, String);
  if (words.length > 0) return words.length === 1 ? String(words[0]) : join(words);
  if (process.stdin.isTTY) say('Paste the curl command, then press Enter and Ctrl-D.');
  const text = decodeText(await buffer(process.stdin));
  if (!text.trim()) throw badInput('Give an address or a curl command: see probeyard init --help.');
  return text;
}
