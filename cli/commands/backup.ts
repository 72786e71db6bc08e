import { join } from 'node:path';
import { Command } from 'commander';
import type { RestoreOptions } from '../server/backup.ts';
import { type ConfigFlags, readConfig } from '../config.ts';
import { example, print, say } from '../output/terminal.ts';

export const backupCommand = () =>
  new Command('backup')
    .description('Write all of the data to one file, whether or not the server is running')
    .argument('<file>', 'a new file, or - for stdout')
    .option('--data-dir <dir>', 'the embedded server’s data, unless DATABASE_URL is set')
    .option('--with-key', 'also put in the data directory’s secret.key, which opens the stored credentials')
    .addHelpText('after', example('probeyard backup probeyard-backup.gz'))
    .action(async (file: string, { withKey = false, ...flags }: ConfigFlags & { withKey?: boolean }) => {
      const config = readConfig(flags);
      const holdsKey = await (await import('../server/backup.ts')).backUp(config, file, { withKey });
      const keyPlace = config.env.PROBEYARD_SECRET_KEY ? 'PROBEYARD_SECRET_KEY' : join(config.dataDir, 'secret.key');
      say(
        holdsKey
          ? 'The backup is written. It holds every prompt and answer, and the key to the stored credentials.'
          : `The backup is written. It holds every prompt and answer, but not the key to the stored credentials. Keep a copy of ${keyPlace} in another place.`,
      );
    });

export const restoreCommand = () =>
  new Command('restore')
    .description('Load a backup into an empty data directory or database')
    .argument('<file>', 'what `probeyard backup` wrote, or - for stdin')
    .option('--data-dir <dir>', 'an empty directory, unless DATABASE_URL is set')
    .option('--key-file <file>', 'a copy of the original’s secret.key, which opens the stored credentials')
    .option('--keep-tokens', 'keep tokens, gateway keys and tap keys working, when none was revoked since the backup')
    .addHelpText(
      'after',
      example('probeyard restore probeyard-backup.gz --key-file secret.key --data-dir /srv/probeyard'),
    )
    .action(async (file: string, flags: ConfigFlags & RestoreOptions) => {
      const { restore } = await import('../server/backup.ts');
      const { taken_at, campaigns, running, hasKey, adminToken } = await restore(readConfig(flags), file, flags);
      say(
        `Restored the backup of ${taken_at}. Campaigns: ${campaigns}, of which ${running} will go on at the next start.`,
      );
      if (adminToken) {
        say(
          'Its API tokens, sessions, scan tokens, gateway keys and tap keys have ended, since any may have been revoked later.',
        );
        print(`Admin token (shown once): ${adminToken}`);
      }
      if (hasKey) return;
      say(
        'Its stored credentials are under a key that is neither here nor in the backup. ' +
          'Put that key in the data directory’s secret.key or in PROBEYARD_SECRET_KEY, or give them up with: probeyard admin rotate-key --lost',
      );
    });
