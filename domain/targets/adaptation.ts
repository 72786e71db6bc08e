import { number } from '../common/wording.ts';
import { TOKEN_CAPS } from './parameters.ts';
import { isRecord } from '../common/json.ts';

/** A change to every request for one model, learned from how its provider answered. */
export type Adaptation =
  | { kind: 'rename'; name: string; to: string }
  // With `value`, the parameter is known and only this value of it is out of range.
  | { kind: 'drop'; name: string; value?: number }
  | { kind: 'reasoning_room'; tokens: number }
  | { kind: 'cap_limit'; tokens: number }
  | { kind: 'drop_message_field'; name: string }
  | { kind: 'fill_reasoning' }
  | { kind: 'fill_signature' };

export type Body = Record<string, unknown>;

/** Google documents this value for tool calls that the model did not make itself. */
const SIGNATURE_PLACEHOLDER = 'skip_thought_signature_validator';

/** A limit has to come after the room that it limits, and only the largest room counts. */
export function applyAdaptations(body: Body, adaptations: readonly Adaptation[] = []): Body {
  const room = reasoningRoom(adaptations);
  const roomy = room > 0 ? changeCap(body, (cap) => cap + room) : body;
  return adaptations.reduce(applyOne, roomy);
}

export const reasoningRoom = (adaptations: readonly Adaptation[]): number =>
  Math.max(0, ...adaptations.map((adaptation) => (adaptation.kind === 'reasoning_room' ? adaptation.tokens : 0)));

export const tokenCap = (body: Body): number | undefined =>
  TOKEN_CAPS.map((name) => body[name]).find((cap) => typeof cap === 'number');

function applyOne(body: Body, adaptation: Adaptation): Body {
  switch (adaptation.kind) {
    case 'rename':
      return adaptation.name in body
        ? { [adaptation.to]: body[adaptation.name], ...without(body, adaptation.name) }
        : body;
    case 'drop':
      return adaptation.value === undefined || adaptation.value === body[adaptation.name]
        ? without(body, adaptation.name)
        : body;
    case 'reasoning_room':
      return body;
    case 'cap_limit':
      return changeCap(body, (cap) => Math.min(cap, adaptation.tokens));
    case 'drop_message_field':
      return changeAssistantTurns(body, (turn) => without(turn, adaptation.name));
    case 'fill_reasoning':
      // Some servers take an empty string for a missing field.
      return changeAssistantTurns(body, (turn) => ({ ...turn, reasoning_content: turn.reasoning_content || ' ' }));
    case 'fill_signature':
      return changeAssistantTurns(body, withSignature);
  }
}

/** Gemini signs only the first of the calls that it makes in one turn. */
function withSignature(turn: Body): Body {
  const [first, ...others] = Array.isArray(turn.tool_calls) ? (turn.tool_calls as Body[]) : [];
  if (!first || first.extra_content) return turn;
  const extra_content = { google: { thought_signature: SIGNATURE_PLACEHOLDER } };
  return { ...turn, tool_calls: [{ ...first, extra_content }, ...others] };
}

const without = (fields: Body, name: string): Body =>
  Object.fromEntries(Object.entries(fields).filter(([field]) => field !== name));

const changeCap = (body: Body, change: (cap: number) => number): Body =>
  Object.fromEntries(
    Object.entries(body).map(([name, value]) => [
      name,
      TOKEN_CAPS.includes(name) && typeof value === 'number' ? change(value) : value,
    ]),
  );

const changeAssistantTurns = (body: Body, change: (turn: Body) => Body): Body => ({
  ...body,
  messages: (body.messages as unknown[]).map((turn) =>
    isRecord(turn) && turn.role === 'assistant' ? change(turn) : turn,
  ),
});

/** Completes a sentence that starts with the model's name. */
export function describeAdaptation(adaptation: Adaptation): string {
  switch (adaptation.kind) {
    case 'rename':
      return `does not take ${adaptation.name}, so it was sent as ${adaptation.to}.`;
    case 'drop':
      return `refused ${adaptation.name}${adaptation.value === undefined ? '' : ` ${adaptation.value}`}, so it was left out and the model's default applied.`;
    case 'reasoning_room':
      return `spent its token cap on thinking, so ${number(adaptation.tokens)} tokens were added to the cap.`;
    case 'cap_limit':
      return `takes a token cap of at most ${number(adaptation.tokens)}, so a higher one was lowered.`;
    case 'drop_message_field':
      return `does not take ${adaptation.name} back, so it was left out of earlier turns.`;
    case 'fill_reasoning':
      return 'wants reasoning_content with each of its turns, so scripted turns were given a blank one.';
    case 'fill_signature':
      return "wants a thought_signature with each tool call, so scripted calls were given Google's placeholder.";
  }
}
