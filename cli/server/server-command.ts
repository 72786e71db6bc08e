import { Command } from 'commander';
import type { ConfigFlags } from '../config.ts';
import type { Part } from './product.ts';

/** The server's code is loaded only when it is needed, which keeps every other command quick to start. */
export function serverCommand(name: string, part: Part): Command {
  const command = new Command(name).option(
    '--data-dir <dir>',
    'where data and working copies are kept (default: PROBEYARD_DATA_DIR)',
  );
  if (part !== 'worker') {
    command
      .option('--port <port>', 'the port to listen on (default: 8080)')
      .option('--host <host>', 'the address to listen on (default: 127.0.0.1)');
  }
  return command.action(async (flags: ConfigFlags) => (await import('./run-server.ts')).runServer(part, flags));
}
