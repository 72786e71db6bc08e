import { Command } from 'commander';
import type { ConfigFlags } from '../config.ts';
import { example } from '../output/terminal.ts';
import type { Part } from '../server/product.ts';

const OWN_SERVICES =
  'export DATABASE_URL=postgres://probeyard@db/probeyard TEMPORAL_ADDRESS=temporal:7233 PROBEYARD_SECRET_KEY=…';

export const serveCommand = () =>
  serverCommand('serve', 'all')
    .description(
      'Run the API, gateway, dashboard and a worker, with PostgreSQL and Temporal embedded unless you bring them',
    )
    .option('--demo', 'serve the practice application, and scan it on first start')
    .addHelpText('after', example('probeyard serve --port 8080 --demo'));

export const apiCommand = () =>
  serverCommand('api', 'api')
    .description('Run the API, gateway and dashboard against your own PostgreSQL and Temporal')
    .addHelpText('after', example(OWN_SERVICES, 'probeyard api --host 0.0.0.0'));

export const workerCommand = () =>
  serverCommand('worker', 'worker')
    .description('Run workflows, and the engines installed here, against your own PostgreSQL and Temporal')
    .addHelpText('after', example(OWN_SERVICES, 'probeyard worker'));

/** The server's code is loaded only when it is needed, which keeps every other command quick to start. */
function serverCommand(name: string, part: Part): Command {
  const command = new Command(name).option(
    '--data-dir <dir>',
    'where data and working copies are kept (default: PROBEYARD_DATA_DIR)',
  );
  if (part !== 'worker') {
    command
      .option('--port <port>', 'the port to listen on (default: 8080)')
      .option('--host <host>', 'the address to listen on (default: 127.0.0.1)');
  }
  return command.action(async (flags: ConfigFlags) => (await import('../server/run-server.ts')).runServer(part, flags));
}
