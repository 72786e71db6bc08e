import { pipeline } from 'node:stream/promises';
import { unicodeEscapes } from '../../domain/common/wording.ts';

/** Text from a target, a provider or a file, with everything that a terminal would act on written out instead. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, unicodeEscapes);

/** Progress and remarks go to stderr, so that stdout holds only a command's result. */
export const say = (line: string): void => void process.stderr.write(`${printable(line)}\n`);
export const print = (text: string): void => void process.stdout.write(`${printable(text)}\n`);

/** Streams text that is already safe to stdout. A reader that leaves early, as `head` does, is no failure. */
export async function printStream(text: AsyncIterable<string>): Promise<void> {
  await pipeline(text, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

/** One line of a two-column summary. */
export const labelled = (name: string, text: string): string => `${name.padEnd(15)} ${text}`;

export const example = (...lines: string[]): string => `\nExample:\n${lines.map((line) => `  ${line}`).join('\n')}`;

/** Collects the values of a flag that may be given several times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const EXIT = { done: 0, gateFailed: 1, badInput: 2, runFailed: 3 } as const;

/** Resolves at the first SIGINT or SIGTERM. Under `npm start` one Ctrl-C arrives twice, so later ones are ignored. */
export const stopRequested = () =>
  new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve());
  });
