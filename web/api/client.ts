import { describeRefusal, type FieldError, readFieldErrors } from '../text/field-errors.ts';

/** Something wrong with a form. It is made from the API's wording, `field: problem`, and speaks in the page's. */
export class FormError extends Error {
  readonly fields: FieldError[];

  constructor(message: string, namesFields = true) {
    super(namesFields ? describeRefusal(message) : message);
    this.fields = namesFields ? readFieldErrors(message) : [];
  }
}

/** A refusal by the API. `status` is 0 when the server could not be reached. */
export class ApiError extends FormError {
  readonly status: number;

  constructor(status: number, message: string, namesFields?: boolean) {
    super(message, namesFields);
    this.status = status;
  }
}

export type Query = Record<string, string | string[] | number | null | undefined>;

export function withQuery(path: string, query: Query): string {
  const filled = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value ? [[name, String(value)]] : [])),
  );
  return filled.length > 0 ? `${path}?${new URLSearchParams(filled)}` : path;
}

/** A template tag that escapes its values, so that an id from the address bar cannot name another route. */
export const path = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

async function request<Reply>(method: string, path: string, body?: unknown, key?: string): Promise<Reply> {
  const isFile = body instanceof File;
  const response = await fetch(`/api${path}`, {
    method,
    headers: {
      'content-type': isFile ? 'application/octet-stream' : 'application/json',
      'x-requested-with': 'probeyard',
      ...(key && { 'idempotency-key': key }),
    },
    body: isFile ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, 'The server cannot be reached.');
  });
  if (response.ok) return (response.status === 204 ? undefined : await response.json()) as Reply;
  const refusal = (await response.json().catch(() => null)) as { error?: { message?: string } } | null;
  // A refused upload begins with the file's name, which would pass for a field's.
  throw new ApiError(response.status, refusal?.error?.message ?? `The server answered ${response.status}.`, !isFile);
}

export const get = <Reply>(path: string) => request<Reply>('GET', path);
/** With an idempotency `key`, a request that is repeated creates nothing more. */
export const post = <Reply>(path: string, body: object = {}, key?: string) => request<Reply>('POST', path, body, key);
/** Creates something whose secret is shown once, in the reply's `field`, and returns that secret. */
export async function postForSecret(path: string, field: string, body?: object, key?: string): Promise<string> {
  const secret = (await post<Record<string, string | undefined>>(path, body, key))[field];
  if (secret) return secret;
  throw new ApiError(
    409,
    'An earlier try created it, but the reply with its secret was lost. Remove it, and add another.',
  );
}
export const patch = <Reply>(path: string, body: object) => request<Reply>('PATCH', path, body);
export const remove = (path: string) => request<void>('DELETE', path);
export const upload = <Reply>(path: string, file: File, query: Query, key?: string) =>
  request<Reply>('POST', withQuery(path, { file_name: file.name, ...query }), file, key);
