import { isRecord } from '../common/json.ts';
import { isSessionId, type Leaf, listLeaves, snakeCase } from './leaves.ts';

/** Settings that would read a reply which could not be read. */
export interface ReplyGuess {
  answer_path: string;
  stream?: { event?: string; mode?: 'last' };
  /** Where the reply gives a conversation's id. */
  id_path?: string;
}

const ANSWER_NAME =
  /(^|_)(answer|reply|response|text|content|message|msg|output|delta|completion|result|token|chunk|data)s?$/;
/** Parts of a reply that hold text, but not the answer. */
const ASIDE =
  /(^|_)(reasoning|thinking|thoughts?|sources?|citations?|references?|documents?|context|suggest\w*|follow_?ups?|errors?|debug|metadata|usage|prompt|question|query|input)(_|$)/;
const LABEL =
  /(^|_)(id|uuid|type|role|status|state|model|object|event|url|at|time|timestamp|reason|name|(access|csrf|auth|session)_token)$/;
const MAX_ITEMS = 5000;

/** Guesses where the answer is among a reply's bodies or events, by the names and the texts of their fields. */
export function findAnswer(items: { json: unknown; event?: string }[], prompt: string): ReplyGuess | undefined {
  const leaves = items
    .slice(0, MAX_ITEMS)
    .flatMap(({ json, event }) => listLeaves(json).map((leaf) => ({ ...leaf, event, path: toPath(json, leaf) })));
  const texts = leaves.filter((leaf) => typeof leaf.value === 'string' && leaf.value !== prompt && mayBeAnswer(leaf));
  const groups = [...Map.groupBy(texts, ({ event, path }) => `${event} ${path}`).values()];
  const [best] = groups.filter((group) => score(group) > 0).sort((a, b) => score(b) - score(a));
  if (!best?.[0]) return undefined;

  const { path, event } = best[0];
  const pieces = best.map(({ value }) => String(value));
  const grows =
    items.length > 1 && pieces.length > 1 && pieces.every((piece, at) => piece.startsWith(pieces[at - 1] ?? ''));
  const shared = event !== undefined && leaves.some((leaf) => leaf.path === path && leaf.event !== event);
  const id = leaves.find((leaf) => isSessionId(leaf) && /^(string|number)$/.test(typeof leaf.value));
  return {
    answer_path: path,
    ...((grows || shared) && { stream: { ...(shared && { event }), ...(grows && { mode: 'last' as const }) } }),
    ...(id && { id_path: id.path }),
  };
}

const mayBeAnswer = (leaf: Leaf & { event?: string }) =>
  !LABEL.test(leaf.name) &&
  !isSessionId(leaf) &&
  ![...leaf.steps, leaf.event ?? ''].some((step) => ASIDE.test(snakeCase(String(step))));

/** A likely name counts most, then how much there is to read. Text with neither a name nor a space scores nothing. */
function score(group: Leaf[]): number {
  const text = group.map(({ value }) => String(value)).join('');
  const named = ANSWER_NAME.test(group[0]?.name ?? '');
  if (!text.trim() || (!named && !/\s|\P{ASCII}/u.test(text))) return 0;
  return (named ? 5 : 0) + Math.log2(1 + Math.min(text.length, 300));
}

/** A list of turns is read at its end, and any other list whole. */
function toPath(root: unknown, { steps }: Leaf): string {
  let value = root;
  const parts = steps.map((step) => {
    value = (value as Record<string | number, unknown>)[step];
    if (typeof step === 'number') return isRecord(value) && ('role' in value || 'sender' in value) ? '[-1]' : '[*]';
    return /^[\w-]+$/.test(step) ? `.${step}` : `["${step}"]`;
  });
  return parts.join('').replace(/^\./, '') || '$';
}
