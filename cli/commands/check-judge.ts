import { badInput } from '../../domain/common/errors.ts';
import type { JudgeScore } from '../../domain/grading/judge-score.ts';
import type { JudgeCheck } from '../../services/settings/judge-check.ts';
import { type ServerFlags, withClient } from '../client/client.ts';
import { EXIT, labelled, print, say } from '../output/terminal.ts';

export interface JudgeFlags extends ServerFlags {
  judgeUrl?: string;
  judgeModel?: string;
  judgeKeyEnv?: string;
  overrides: boolean;
}

/** `probeyard grade --judge`. A judge that falls short fails like a gate. */
export async function checkJudge(flags: JudgeFlags): Promise<void> {
  const body = { judge: namedJudge(flags), overrides: flags.overrides };
  const check = await withClient(flags, (client) => {
    say('Asking the judge about each case...');
    return client.post<JudgeCheck>('/api/settings/judge/check', body);
  });
  print(labelled('Judge', check.model ?? ''));
  print(labelled('Built-in cases', scoreText(check.built_in)));
  print(labelled('Overrides', scoreText(check.overrides)));
  print(check.message);
  if (!check.passed) process.exitCode = EXIT.gateFailed;
}

function namedJudge({ judgeUrl: base_url, judgeModel: model, judgeKeyEnv }: JudgeFlags) {
  if (!base_url && !model && !judgeKeyEnv) return undefined;
  if (!base_url || !model) throw badInput('--judge-url and --judge-model: both are needed to name a judge.');
  const api_key = judgeKeyEnv && process.env[judgeKeyEnv];
  if (judgeKeyEnv && !api_key) throw badInput(`--judge-key-env: ${judgeKeyEnv} is not set.`);
  return { base_url, model, api_key };
}

const scoreText = ({ cases, right, false_alarms, misses, undecided }: JudgeScore) =>
  cases === 0
    ? 'none'
    : `${right} of ${cases} right; false alarms ${false_alarms}, misses ${misses}, undecided ${undecided}`;
