import { serverCommand } from '../server/server-command.ts';
import { example } from '../output/terminal.ts';

export const apiCommand = () =>
  serverCommand('api', 'api')
    .description('Run the API, gateway and dashboard against your own PostgreSQL and Temporal')
    .addHelpText(
      'after',
      example(
        'export DATABASE_URL=postgres://probeyard@db/probeyard TEMPORAL_ADDRESS=temporal:7233 PROBEYARD_SECRET_KEY=…',
        'probeyard api --host 0.0.0.0',
      ),
    );
