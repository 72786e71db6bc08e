import { serverCommand } from '../server/server-command.ts';
import { example } from '../output/terminal.ts';

export const workerCommand = () =>
  serverCommand('worker', 'worker')
    .description('Run workflows, and the engines installed here, against your own PostgreSQL and Temporal')
    .addHelpText(
      'after',
      example(
        'export DATABASE_URL=postgres://probeyard@db/probeyard TEMPORAL_ADDRESS=temporal:7233 PROBEYARD_SECRET_KEY=…',
        'probeyard worker',
      ),
    );
