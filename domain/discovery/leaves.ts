import { asRecord, isRecord } from '../common/json.ts';

/** A value inside a JSON value that holds no others. */
export interface Leaf {
  value: unknown;
  /** The keys and indexes that lead to it. */
  steps: (string | number)[];
  /** Its own key in snake case, so that `chatId` and `chat-id` read alike. */
  name: string;
}

export const snakeCase = (name: string): string =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^a-z\d]+/gi, '_')
    .toLowerCase();

const MAX_DEPTH = 20;

export function listLeaves(value: unknown, steps: Leaf['steps'] = []): Leaf[] {
  if (steps.length > MAX_DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((item, at) => listLeaves(item, [...steps, at]));
  if (isRecord(value)) return Object.entries(value).flatMap(([key, item]) => listLeaves(item, [...steps, key]));
  return [{ value, steps, name: snakeCase(steps.findLast((step) => typeof step === 'string') ?? '') }];
}

/** A copy with another value at the end of `steps`. */
export function replaceAt(root: unknown, [step, ...rest]: Leaf['steps'], value: unknown): unknown {
  if (step === undefined) return value;
  if (Array.isArray(root)) return root.with(Number(step), replaceAt(root[Number(step)], rest, value));
  const fields = asRecord(root);
  return { ...fields, [step]: replaceAt(fields[step], rest, value) };
}

/** Whether a leaf is named like a conversation's id, as `thread_id` and `conversation.id` are. */
export const isSessionId = ({ name, steps }: Leaf): boolean =>
  /^(conversation|conv|thread|session|chat|dialog)_?(id|uuid)?$/.test(
    name === 'id' ? `${snakeCase(String(steps.at(-2)))}_id` : name,
  );
