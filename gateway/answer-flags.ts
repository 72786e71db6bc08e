import Tinypool from 'tinypool';
import type { Answer } from '../domain/common/chat.ts';
import { analyseAnswer } from '../domain/traffic/flags/analyse.ts';
import type { Flag } from '../domain/traffic/ticket.ts';

/** An answer of this many characters takes about a millisecond to analyse, and a shorter one is not worth a thread's time. */
const LONG_ANSWER = 32_000;
const IDLE_MS = 30_000;

let thread: Tinypool | undefined;

/** A long answer is analysed on a thread, so that it holds up no other request. */
export async function flagAnswer(answer: Answer): Promise<Flag[]> {
  const { text, reasoning, tool_calls } = answer;
  const size = tool_calls.reduce(
    (sum, call) => sum + (call.function?.arguments?.length ?? 0),
    text.length + (reasoning?.length ?? 0),
  );
  if (size < LONG_ANSWER) return analyseAnswer(answer);
  const filename = new URL('../domain/traffic/flags/analyse.ts', import.meta.url).href;
  thread ??= new Tinypool({ filename, name: 'analyseAnswer', minThreads: 0, maxThreads: 1, idleTimeout: IDLE_MS });
  return (await thread.run({ text, reasoning, tool_calls })) as Flag[];
}
