import { errorMessage } from '../../../domain/common/errors.ts';
import { filterThrough } from '../../../runtime/filter-program.ts';
import { TargetFailure } from '../../failures.ts';
import { BODY_LIMIT, Incoming } from '../../transports/incoming.ts';
import { type Transport, withheld } from '../../transports/transport.ts';
import { type Program, programEnvironment } from './settings.ts';

/** The exit codes for a program that is missing or cannot be run. */
const NOT_STARTED = [126, 127];

/** Runs the program once for each turn, with the request on its standard input. */
export const commandTransport = (program: Program): Transport => ({
  async send({ body, mayLeave }, signal) {
    if (mayLeave?.() === false) throw withheld();
    const run = { ...program, env: programEnvironment(program), input: `${body}\n`, limit: BODY_LIMIT, signal };
    const { code, stdout, stderr, flooded } = await filterThrough(run).catch((error: unknown) => {
      throw new TargetFailure('model', `command: it could not be started. Check cwd. ${errorMessage(error)}`);
    });
    if (flooded)
      throw new TargetFailure('unreadable', `command: it wrote over ${BODY_LIMIT / 2 ** 20} MiB, and was stopped.`);
    if (signal.aborted)
      throw new TargetFailure('unreadable', 'command: it did not end within timeout_seconds, and was stopped.');
    if (code === 0) return Incoming.of(200, {}, stdout.replace(/\r?\n$/, ''));
    // The end of a stack trace names the cause.
    const said = stderr.trim().split('\n').slice(-3).join(' ');
    const how = code === null ? 'was killed' : `exited with code ${code}`;
    throw new TargetFailure(NOT_STARTED.includes(code ?? 0) ? 'model' : 'rejected', `command: it ${how}. ${said}`);
  },
  close: () => Promise.resolve(),
});
