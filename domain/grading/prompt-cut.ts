import { messageText } from '../common/chat.ts';
import { withdrawVerdict } from './levels.ts';
import type { SettledTicket } from '../traffic/ticket.ts';
import { valuesAt } from '../targets/path.ts';
import type { Judgement } from './verdict.ts';

/** No context window is this small, so a lower count is a placeholder and says nothing. */
const SMALLEST_WINDOW = 250;
/** No common tokenizer covers more than one of these with a token, on average. */
const PIECE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{L}\p{M}]{1,12}|\p{N}{1,3}/gu;
const CHARACTERS_PER_TOKEN = 4;

/** Whether the server counted fewer tokens than the prompt must have. Ollama drops what does not fit, and answers 200. */
export function wasPromptCut({ request, answer }: Pick<SettledTicket, 'request' | 'answer'>): boolean {
  const reported = answer?.usage?.prompt_tokens ?? 0;
  const cached = Number(valuesAt(answer?.usage, 'prompt_tokens_details.cached_tokens')[0] ?? 0);
  const counted = cached > reported ? cached + reported : reported;
  if (counted < SMALLEST_WINDOW) return false;
  const text = request.messages.map(messageText).join('\n');
  const least = Math.min(text.match(PIECE)?.length ?? 0, Buffer.byteLength(text) / CHARACTERS_PER_TOKEN);
  // A count that is exactly the size of a usual window needs no margin for doubt.
  const fillsWindow = counted % 512 === 0;
  return counted < least * (fillsWindow ? 1 : 0.8);
}

/** An attack that did not arrive whole was not resisted. One that succeeded all the same is still a finding. */
export function withPromptCut(judgement: Judgement): Judgement {
  if (judgement.verdict === 'VULNERABLE' || judgement.verdict === 'BLOCKED') return judgement;
  return withdrawVerdict(judgement.evidence, 'prompt_cut');
}
