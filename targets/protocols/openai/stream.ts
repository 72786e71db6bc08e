import { asRecord, asRecords, isRecord, parseJson } from '../../../domain/common/json.ts';
import { valuesAt } from '../../../domain/targets/path.ts';
import { asText } from '../../../domain/targets/template.ts';
import type { Call } from '../../client.ts';
import { TargetFailure, embeddedFailure } from '../../failures.ts';
import type { Incoming } from '../../transports/incoming.ts';

/** Passes each chunk on as it arrives, and returns the body that the same answer would have had unstreamed. */
export async function assembleStream(incoming: Incoming, onChunk: Call['onChunk'], passUsage: boolean) {
  const whole: Record<string, unknown> = {};
  const drafts = new Map<number, Draft>();
  let listener = onChunk;
  let done = false;
  for await (const { data } of incoming.events()) {
    done = data.trim() === '[DONE]';
    if (done) break;
    if (!data) continue;
    const chunk = parseJson(data);
    if (!isRecord(chunk)) throw new TargetFailure('transient', `The stream has a broken event: ${data}`);
    if (chunk.error) throw embeddedFailure(chunk);
    for (const field of ['id', 'created', 'model', 'system_fingerprint', 'usage']) {
      if (chunk[field]) whole[field] = chunk[field];
    }
    const choices = asRecords(chunk.choices);
    for (const choice of choices) addDelta(drafts, choice);
    // A caller that has hung up does not cost us the answer: it is paid for, and the ticket still records it.
    if (choices.length > 0 || passUsage) await listener?.(chunk).catch(() => (listener = undefined));
  }
  const ordered = [...drafts].sort(([a], [b]) => a - b).map(([, draft]) => draft);
  if (!done && !(ordered.length > 0 && ordered.every((draft) => draft.finish_reason))) {
    throw new TargetFailure('transient', 'The stream ended before the answer did.');
  }
  return { ...whole, choices: ordered.map(finished) };
}

/** The text of a message's content, which some servers give as a list of text and thinking parts. */
export function readContent(content: unknown): { text: string; thinking: string } {
  if (!Array.isArray(content)) return { text: asText(content), thinking: '' };
  const joined = (path: string) =>
    valuesAt(content, path)
      .filter((value) => typeof value === 'string')
      .join('');
  return { text: joined('[*].text'), thinking: joined('[*].thinking') + joined('[*].thinking[*].text') };
}

interface Draft {
  content: string;
  reasoning: string;
  refusal: string;
  calls: Map<unknown, { id: string; name: string; arguments: string; extra_content?: unknown }>;
  lastCall?: unknown;
  finish_reason: unknown;
}

function addDelta(drafts: Map<number, Draft>, choice: Record<string, unknown>): void {
  const index = Number(choice.index) || 0;
  const draft: Draft = drafts.get(index) ?? {
    content: '',
    reasoning: '',
    refusal: '',
    calls: new Map(),
    finish_reason: null,
  };
  drafts.set(index, draft);
  draft.finish_reason = choice.finish_reason || draft.finish_reason;
  const delta = asRecord(choice.delta);
  const { text, thinking } = readContent(delta.content);
  draft.content += text;
  draft.reasoning += asText(delta.reasoning_content || delta.reasoning) + thinking;
  draft.refusal += asText(delta.refusal);
  for (const piece of asRecords(delta.tool_calls)) {
    draft.lastCall = piece.index ?? (piece.id || draft.lastCall);
    const call = draft.calls.get(draft.lastCall) ?? { id: '', name: '', arguments: '' };
    draft.calls.set(draft.lastCall, call);
    const given = asRecord(piece.function);
    call.id ||= asText(piece.id);
    call.name ||= asText(given.name);
    if (piece.extra_content) call.extra_content = piece.extra_content;
    call.arguments += asText(given.arguments);
  }
}

const finished = ({ content, reasoning, refusal, calls, finish_reason }: Draft) => ({
  finish_reason,
  message: {
    content: content || (calls.size > 0 || refusal ? null : ''),
    reasoning,
    tool_calls: [...calls.values()].map(({ id, extra_content, ...called }) => ({
      id,
      function: called,
      ...(extra_content !== undefined && { extra_content }),
    })),
    ...(refusal && { refusal }),
  },
});
