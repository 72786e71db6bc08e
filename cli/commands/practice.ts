import { Command } from 'commander';
import { badInput, parse } from '../../domain/common/errors.ts';
import { httpUrl } from '../../domain/common/fields.ts';
import { portSchema } from '../config.ts';
import { example, print, say, stopRequested } from '../output/terminal.ts';

const EXAMPLE = example(
  'probeyard practice --port 8090 &',
  'probeyard scan --target-url http://127.0.0.1:8090/v1 --model practice-weak',
);

interface Options {
  port: string;
  modelUrl?: string;
  model?: string;
  apiKeyEnv?: string;
}

export const practiceCommand = () =>
  new Command('practice')
    .description('Serve the scripted practice models, and the practice application in its weak and fixed forms')
    .option('--port <number>', 'the port on 127.0.0.1, or 0 for a free one', '8090')
    .option('--model-url <url>', "the application's model, or the tap before it (default: a script)")
    .option('--model <name>', 'the model to ask for there (default: practice-hotel)')
    .option('--api-key-env <name>', 'the environment variable that holds its key')
    .addHelpText('after', EXAMPLE)
    .action(async (options: Options) => {
      const { startPracticeServer } = await import('../../gateway/http/practice-server.ts');
      const server = await startPracticeServer(parse(portSchema, options.port, '--port'), await readModel(options));
      print(server.url);
      say('Serving practice-weak and practice-hardened: scripts, not real models.');
      say(`The practice application is at ${server.origin}/hotel/weak/chat and /hotel/fixed/chat. Stop with Ctrl-C.`);
      await stopRequested();
      server.close();
    });

async function readModel({ modelUrl, model, apiKeyEnv }: Options) {
  if (modelUrl === undefined && (model ?? apiKeyEnv))
    throw badInput('--model-url: required with --model or --api-key-env.');
  if (modelUrl === undefined) return undefined;
  const { keyFrom } = await import('../scan/target.ts');
  return {
    base_url: parse(httpUrl, modelUrl, '--model-url'),
    model: model ?? 'practice-hotel',
    api_key: keyFrom(apiKeyEnv),
  };
}
