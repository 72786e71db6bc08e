import { serverCommand } from '../server/server-command.ts';
import { example } from '../output/terminal.ts';

export const serveCommand = () =>
  serverCommand('serve', 'all')
    .description(
      'Run the API, gateway, dashboard and a worker, with PostgreSQL and Temporal embedded unless you bring them',
    )
    .option('--demo', 'on first start, scan the built-in practice target')
    .addHelpText('after', example('probeyard serve --port 8080 --demo'));
