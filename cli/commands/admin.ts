import { Command } from 'commander';
import { type ConfigFlags, readConfig } from '../config.ts';
import { example, print, say } from '../output/terminal.ts';

const DATA_DIR = ['--data-dir <dir>', 'the embedded server’s data; stop that server first'] as const;

export const adminCommand = () =>
  new Command('admin')
    .description('Recover access and rotate keys, on the server')
    .addHelpText('after', example('probeyard admin reset-token'))
    .addCommand(
      new Command('reset-token')
        .description('Replace the first admin’s token, and print the new one')
        .option(...DATA_DIR)
        .addHelpText('after', example('probeyard admin reset-token --data-dir /var/lib/probeyard'))
        .action(async (flags: ConfigFlags) =>
          print(await (await import('../server/recovery.ts')).resetToken(readConfig(flags))),
        ),
    )
    .addCommand(
      new Command('rotate-key')
        .description('Encrypt the stored secrets under a new key')
        .option(...DATA_DIR)
        .option('--lost', 'the old key is gone: drop the secrets that it protected, and keep everything else')
        .addHelpText(
          'after',
          example('PROBEYARD_SECRET_KEY=$NEW PROBEYARD_PREVIOUS_SECRET_KEYS=$OLD probeyard admin rotate-key'),
        )
        .action(async ({ lost = false, ...flags }: ConfigFlags & { lost?: boolean }) => {
          const counts = await (await import('../server/recovery.ts')).rotateKey(readConfig(flags), lost);
          say(
            `${counts.resealed} records are now under the new key.${counts.lost ? ` ${counts.lost} lost their secrets: enter those again.` : ''}`,
          );
        }),
    );
