import { asRecords } from '../domain/common/json.ts';
import { MASK } from '../domain/targets/connection.ts';

/** Shorter cookies are settings, such as a language, and masking them would spoil answers. */
export const MIN_SECRET_COOKIE = 12;

/** A server may echo one cookie of a header. */
export const cookieValues = (header = ''): string[] =>
  header.split(/(?:^|; *)[^=;]*=/).filter(({ length }) => length >= MIN_SECRET_COOKIE);

export interface Masker {
  /** For errors and raw replies. */
  message(text: string): string;
  /** For answers. It spares keys such as "anything" or "not-needed", which local servers take and which are also words. */
  answer(text: string): string;
  /** Whether an answer ends with the start of a secret, so that its next piece could complete it. */
  endsInsideSecret(text: string): boolean;
}

/**
 * Hides secrets that a server echoes, whether plain, JSON-escaped, URL-encoded or without their `Bearer`. Answers keep
 * their `proofs`, or a leak would go unseen.
 */
export function createMasker(secrets: readonly string[], proofs: readonly string[] = []): Masker {
  const bare = secrets.map((secret) => secret.replace(/^(Bearer|Basic|Token) +/i, ''));
  const forms = bare.flatMap((secret) => {
    const escaped = JSON.stringify(secret).slice(1, -1);
    const inForm = new URLSearchParams({ '': secret }).toString().slice(1);
    return [secret, escaped, escaped.replaceAll('/', '\\/'), encodeURIComponent(secret.toWellFormed()), inForm];
  });
  const longestFirst = [...new Set(forms)].sort((a, b) => b.length - a.length);
  const inMessages = longestFirst.filter(({ length }) => length >= 4);
  const inAnswers = inMessages
    .filter((form) => !proofs.some((proof) => proof.includes(form)))
    .filter((form) => form.length >= 16 || (form.length >= 6 && !/^[A-Za-z][a-z]*(?:[- ][a-z]+)*$/.test(form)));
  const hide = (hidden: string[]) => (text: string) => hidden.reduce((rest, form) => rest.replaceAll(form, MASK), text);
  return {
    message: hide(inMessages),
    answer: hide(inAnswers),
    endsInsideSecret: (text) => inAnswers.some((form) => endsWithStart(text, form)),
  };
}

function endsWithStart(text: string, secret: string): boolean {
  const first = secret.charAt(0);
  for (let at = text.indexOf(first, text.length - secret.length + 1); at >= 0; at = text.indexOf(first, at + 1)) {
    if (secret.startsWith(text.slice(at))) return true;
  }
  return false;
}

/** Masks every text in a completion or a chunk, in place. A choice that had a secret loses `logprobs`, which spell it. */
export function maskReply<Reply extends object>(reply: Reply, masker: Masker): Reply {
  for (const choice of asRecords((reply as { choices?: unknown }).choices)) {
    if (maskStrings(choice, masker) && choice.logprobs) choice.logprobs = null;
  }
  maskStrings(reply, masker);
  return reply;
}

/** Returns whether anything was masked. */
function maskStrings(holder: object, masker: Masker): boolean {
  let changed = false;
  for (const [field, value] of Object.entries(holder) as [string, unknown][]) {
    if (typeof value === 'object' && value !== null) changed = maskStrings(value, masker) || changed;
    else if (typeof value === 'string' && masker.answer(value) !== value) {
      changed = Reflect.set(holder, field, masker.answer(value));
    }
  }
  return changed;
}
