import { Command } from 'commander';
import { parse } from '../../domain/common/errors.ts';
import { portSchema } from '../config.ts';
import { example, print, say, stopRequested } from '../output/terminal.ts';

const EXAMPLE = example(
  'probeyard practice --port 8090 &',
  'probeyard scan --target-url http://127.0.0.1:8090/v1 --model practice-weak',
);

export const practiceCommand = () =>
  new Command('practice')
    .description('Serve the scripted practice targets, practice-weak and practice-hardened')
    .option('--port <number>', 'the port on 127.0.0.1, or 0 for a free one', '8090')
    .addHelpText('after', EXAMPLE)
    .action(async (options: { port: string }) => {
      const { startPracticeServer } = await import('../../gateway/http/practice-server.ts');
      const server = await startPracticeServer(parse(portSchema, options.port, '--port'));
      print(server.url);
      say('Serving practice-weak and practice-hardened: scripts, not real models. Stop with Ctrl-C.');
      await stopRequested();
      server.close();
    });
