import { asRecords, isRecord } from '../domain/common/json.ts';
import { type Masker, maskReply } from './masking.ts';

/** The fields of a delta whose pieces a client joins into one text. */
const JOINED = /^(content|text|thinking|reasoning|reasoning_content|refusal|arguments|transcript)$/;

interface Piece {
  choice: Record<string, unknown>;
  holder: Record<string, unknown>;
  field: string;
}

/**
 * Relays a stream with its secrets masked, however they are split. Chunks wait for as long as one of their texts ends
 * with the start of a secret. Call `flush` when the answer is whole: a stream that breaks keeps what was waiting.
 */
export function maskStream(relay: (chunk: object) => Promise<void>, currentMasker: () => Masker) {
  const waiting: object[] = [];
  const texts = new Map<string, { joined: string; pieces: Piece[] }>();

  async function flush(): Promise<void> {
    const masker = currentMasker();
    for (const { joined, pieces } of texts.values()) {
      const masked = masker.answer(joined);
      if (masked === joined) continue;
      for (const [index, { choice, holder, field }] of pieces.entries()) {
        holder[field] = index === 0 ? masked : '';
        choice.logprobs &&= null;
      }
    }
    texts.clear();
    for (const chunk of waiting.splice(0)) await relay(maskReply(chunk, masker));
  }

  async function push(given: object): Promise<void> {
    const chunk = structuredClone(given);
    waiting.push(chunk);
    for (const choice of asRecords((chunk as { choices?: unknown }).choices)) {
      for (const { name, holder, field } of textsIn(choice.delta, String(Number(choice.index) || 0))) {
        const text = texts.get(name) ?? { joined: '', pieces: [] };
        text.joined += holder[field] as string;
        text.pieces.push({ choice, holder, field });
        texts.set(name, text);
      }
    }
    if (!texts.values().some(({ joined }) => currentMasker().endsInsideSecret(joined))) await flush();
  }

  return { push, flush };
}

/** Each piece of text in a delta, with a name that is the same for all the pieces of one text. */
function* textsIn(holder: unknown, path: string): Generator<Omit<Piece, 'choice'> & { name: string }> {
  if (Array.isArray(holder)) {
    for (const item of asRecords(holder)) yield* textsIn(item, `${path}.${Number(item.index) || 0}`);
  }
  if (!isRecord(holder)) return;
  for (const [field, value] of Object.entries(holder)) {
    const name = `${path}.${field}`;
    if (typeof value !== 'string') yield* textsIn(value, name);
    else if (JOINED.test(field)) yield { name, holder, field };
  }
}
