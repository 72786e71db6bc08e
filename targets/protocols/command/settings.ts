import { z } from 'zod';
import { label } from '../../../domain/common/fields.ts';
import { secret } from '../../../domain/targets/connection.ts';
import { inheritedEnv } from '../../../runtime/subprocess.ts';

const argument = z
  .string()
  .max(100_000)
  .refine((text) => !text.includes('\0'), 'must not contain a null character')
  .refine((text) => !/\{\{ *prompt *\}\}/.test(text), 'is never filled in: the prompt comes on standard input');

/** How to start a program. Only the operator of the machine can set these: see services/targets/commands.ts. */
export const programFields = {
  command: z
    .array(argument, 'must be a list, such as [python, bot.py], because no shell reads it')
    .max(200)
    .refine(([file]) => file && !file.startsWith('-'), 'must start with a program')
    .describe('The program and its arguments. No shell reads them.'),
  cwd: label(4096).optional().describe('Where it runs. By default, in the folder of the file that names it.'),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/), secret)
    .optional()
    .describe('Its environment, besides `PATH` and `HOME`. The values are secrets.'),
};

export interface Program {
  command: string[];
  cwd?: string;
  env?: Record<string, string>;
}

/** A program never sees the server's own keys. */
export const programEnvironment = ({ env }: Program) => ({ ...inheritedEnv(/^(PATH|HOME)$/), ...env });

/** What a ticket shows as the address. */
export const programUrl = ({ command }: Program) => `command:${encodeURIComponent(command[0] ?? '')}`;
