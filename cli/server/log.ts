import { type DestinationStream, destination, type Logger, pino } from 'pino';
import { errorMessage } from '../../domain/common/errors.ts';
import { say } from '../output/terminal.ts';

/** Keeps only an error's message and stack. Its other fields can hold a statement's parameters, and with them prompts. */
const serializers = {
  err: (error: unknown) => ({
    message: errorMessage(error).slice(0, 500),
    stack: (error as Error).stack?.match(/^ +at .*/gm),
  }),
};

/** JSON lines on stderr, for a log collector. */
export const jsonLog = (level = 'info'): Logger => pino({ level, serializers }, destination(2));

interface Entry {
  level: string;
  msg: string;
  campaign_id?: string;
  err?: { message: string };
  /** What an external program printed. */
  line?: string;
}

/** Warnings and errors as lines of text, for a person who is watching the terminal. */
export function plainLog(writeLine = say): Logger {
  const stream: DestinationStream = {
    write(json) {
      const { level, msg, campaign_id, err, line } = JSON.parse(json) as Entry;
      const parts = [level === 'warn' ? 'Warning' : 'Error', campaign_id, msg, err?.message ?? line];
      writeLine(parts.filter(Boolean).join(': '));
    },
  };
  return pino({ level: 'warn', serializers, formatters: { level: (level) => ({ level }) } }, stream);
}
