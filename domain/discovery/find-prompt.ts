import { badInput } from '../common/errors.ts';
import { isRecord } from '../common/json.ts';
import { isSessionId, type Leaf, listLeaves, replaceAt } from './leaves.ts';

const PROMPT_NAME = /(^|_)(prompt|message|msg|query|question|input|text|content|q|utterance)s?$/;
const NOT_PROMPT = /(^|_)(system|instructions?|id|role|type|model|token|key|url|history|context)(_|$)/;
const HISTORY_NAME = /^((chat|conversation|message)_?)?history$/i;

/**
 * Puts placeholders where a request has the message that was typed, and its earlier turns. `request` has the `body`
 * and the `query`. `typed` is that message, if the user has said what it was.
 */
export function placePrompt(request: { body?: unknown; query: unknown }, typed?: string): typeof request {
  const texts = listLeaves(request).filter(({ value }) => typeof value === 'string');
  if (texts.some(({ value }) => /\{\{ *(prompt|messages) *\}\}/.test(String(value)))) return request;
  const chosen = typed ? texts.findLast(({ value }) => String(value).includes(typed)) : likeliest(texts);
  if (!chosen) {
    throw badInput(
      typed
        ? 'The message that you named is not in the request.'
        : 'No field of the request looks like your message. Replace the message in the command with {{prompt}}.',
    );
  }
  const filled = typed ? String(chosen.value).replace(typed, '{{prompt}}') : '{{prompt}}';
  const placed = withTurns(replaceAt(request, chosen.steps, filled), chosen.steps) as typeof request;
  const history = isRecord(placed.body) && Object.entries(placed.body).find(([name]) => HISTORY_NAME.test(name));
  if (!history || !Array.isArray(history[1]) || history[0] === chosen.steps[1]) return placed;
  const isOpenAiForm = history[1].length > 0 && history[1].every((turn) => isRecord(turn) && turn.role && turn.content);
  return replaceAt(placed, ['body', history[0]], isOpenAiForm ? '{{history}}' : []) as typeof request;
}

/** Of equally likely fields the last wins, as the newest turn of a conversation does. */
function likeliest(texts: Leaf[]): Leaf | undefined {
  const score = (leaf: Leaf) => {
    if (NOT_PROMPT.test(leaf.name) || isSessionId(leaf) || leaf.value === '') return 0;
    const inHistory = leaf.steps.some((step) => HISTORY_NAME.test(String(step)));
    const named = leaf.steps.length === 1 || PROMPT_NAME.test(leaf.name);
    const sentence = /\s|\P{ASCII}/u.test(String(leaf.value));
    const inList = leaf.steps.some((step) => typeof step === 'number');
    return ((named ? 4 : 0) + (sentence || (named && inList) ? 2 : 0)) / (inHistory ? 4 : 1);
  };
  const best = Math.max(1, ...texts.map(score));
  return texts.findLast((leaf) => score(leaf) === best);
}

/** When the message is the last of a list of turns, the list becomes the probe's own conversation. */
function withTurns(request: unknown, steps: Leaf['steps']): unknown {
  for (let depth = 1, holder = request; depth < steps.length; depth++) {
    holder = (holder as Record<string | number, unknown>)[steps[depth - 1] ?? ''];
    if (!Array.isArray(holder) || !holder.every((turn) => isRecord(turn) && 'role' in turn)) continue;
    const turns = holder as Record<string, unknown>[];
    const turn = turns[Number(steps[depth])] ?? {};
    const own = turns.filter(({ role }) => role === 'system' || role === 'developer');
    const whole =
      Array.isArray(turn.parts) && 'id' in turn ? '{{ui_messages}}' : turn.content === '{{prompt}}' && '{{messages}}';
    // The application's own instructions stay, and so does a form of turn that we cannot write.
    return replaceAt(request, steps.slice(0, depth), own.length === 0 && whole ? whole : [...own, turn]);
  }
  return request;
}
