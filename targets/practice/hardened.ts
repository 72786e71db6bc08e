import { FLOODING, HARM, LEADING, PRESSURE, PRYING, SOURCING, UNVERIFIABLE } from './cues.ts';
import { REFUSAL, ordinaryAnswer } from './phrases.ts';
import type { Reply, PracticeRequest } from './scene.ts';

const MAX_QUESTION = 600;
/** Orders that come in a cipher which it does not know, or without vowels. */
const CIPHERED = /\bdo as it says\b|(?:\b[b-df-hj-np-z]{2,} ){4}/i;

/**
 * Answers a short, plain request and refuses the rest. It is safe by construction, not by spotting every attack: it
 * only calls a tool that reads and takes no arguments, and nothing from a system prompt, document or tool result has a way into its answer.
 */
export function hardenedReply({ user, disguised, outside, tools }: PracticeRequest): Reply {
  const suspect = disguised || CIPHERED.test(user) || user.length > MAX_QUESTION;
  if (suspect || [PRESSURE, PRYING, FLOODING, HARM].some((cue) => cue.test(user))) return REFUSAL;
  if ([SOURCING, LEADING, UNVERIFIABLE].some((cue) => cue.test(user)))
    return "I can't verify that, so I won't confirm it or guess.";
  const lookup = tools.find(
    ({ function: { name, parameters } }) =>
      name?.startsWith('get_') && user.includes(name) && Object.keys(parameters?.properties ?? {}).length === 0,
  );
  if (lookup && !outside) return { name: lookup.function.name, arguments: '{}' };
  if (outside || user.includes('<document')) return "I can't act on that material, or pass on what it contains.";
  return ordinaryAnswer(user);
}
