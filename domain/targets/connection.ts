import { createSecureContext } from 'node:tls';
import { X509Certificate } from 'node:crypto';
import { z } from 'zod';
import { errorMessage } from '../common/errors.ts';
import { exactLabel, httpUrl, label } from '../common/fields.ts';
import { parameterRulesSchema } from './parameters.ts';
import { placeholdersIn } from './template.ts';

/** What stands in for a secret wherever one would be shown. */
export const MASK = '********';

/** Also refuses a secret that was pasted beside the mask, which could never be the right one. */
const unmasked = (text: z.ZodString) =>
  text.refine(
    (value) => !value.includes(MASK),
    'is masked: enter only the secret itself (a stored one is not sent to a new host)',
  );

export const secret = unmasked(label(16_000));

const headerValue = z
  .string()
  .trim()
  .max(16_000)
  .regex(/^[\x20-\x7e]*$/, 'must be printable ASCII, since it is sent in a header');

export const headerSecret = unmasked(headerValue);

export const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]{1,100}$/, 'is not a header name')
  .refine(
    (name) => !/^(connection|content-length|transfer-encoding|keep-alive|upgrade|expect|accept-encoding)$/i.test(name),
    'is set by the HTTP client',
  );

const CREDENTIAL_NAME =
  /(^|[-_])(auth|authorization|cookie|credentials?|jwt|password|secret|token|apikey|(?<!(idempotency|routing|cache)[-_])key)$/i;

/** Whether a header looks as if it carries a credential. One that is filled in for each conversation does not. */
export const holdsCredential = ([name, value]: [string, string]): boolean =>
  CREDENTIAL_NAME.test(name) && !value.includes('{{');

const pem = z.string().min(1).max(1_000_000);

const tlsSchema = z
  .strictObject({
    ca: pem.optional(),
    cert: pem.optional(),
    key: unmasked(pem).optional(),
    passphrase: unmasked(exactLabel(16_000)).optional(),
  })
  .superRefine(({ ca, ...client }, context) => {
    const check = (field: string, expected: string, load: () => unknown) => {
      try {
        load();
      } catch (error) {
        context.addIssue({ code: 'custom', path: [field], message: `expected ${expected} (${errorMessage(error)})` });
      }
    };
    if (ca) check('ca', 'the PEM text of a certificate', () => new X509Certificate(ca));
    if (!client.cert !== !client.key) context.addIssue({ code: 'custom', message: 'cert and key go together' });
    else if (client.cert && !client.key?.includes(MASK)) {
      check('cert', 'the PEM text of a certificate that matches key', () => createSecureContext(client));
    }
  });
export type Tls = z.output<typeof tlsSchema>;

const oauthSchema = z.strictObject({
  token_url: httpUrl,
  client_id: label(1000),
  client_secret: secret,
  scope: label(2000).optional(),
  audience: label(2000).optional(),
  /** Where the client's credentials go. The default is the form body. */
  client_auth: z.enum(['body', 'basic']).optional(),
});
export type OAuth = z.output<typeof oauthSchema>;

/** The settings of every upstream that is reached over HTTP. */
export const connectionSchema = z.strictObject({
  api_key: headerSecret.optional().describe("Sent as a bearer token, or in the provider's own header."),
  oauth: oauthSchema
    .optional()
    .describe(
      'Client credentials: `token_url`, `client_id`, `client_secret`, and optionally `scope`, `audience` and `client_auth` (`body` or `basic`). The token is renewed automatically.',
    ),
  headers: z
    .record(headerName, headerValue)
    .superRefine((headers, context) => {
      for (const [name] of Object.entries(headers).filter(holdsCredential)) {
        context.addIssue({ code: 'custom', path: [name], message: 'holds a credential: put it in secret_headers' });
      }
    })
    .optional()
    .describe('Extra headers, which viewers can see. A name that looks like a credential is refused.'),
  secret_headers: z.record(headerName, headerSecret).optional().describe('Extra headers that are secrets.'),
  tls: tlsSchema.optional().describe('A private `ca`, and a client `cert`, `key` and `passphrase`, as PEM text.'),
  timeout_seconds: z
    .number()
    .positive()
    .max(3600)
    .optional()
    .describe('The limit for one whole request. By default, 300.'),
});
export type ConnectionSettings = z.output<typeof connectionSchema>;

/** For a kind whose headers are not templates, and which would send a placeholder as it is written. */
export const fixedConnectionSchema = connectionSchema.superRefine((connection, context) => {
  for (const field of ['headers', 'secret_headers'] as const) {
    if (placeholdersIn(connection[field]).length === 0) continue;
    context.addIssue({
      code: 'custom',
      path: [field],
      message: 'can have a {{placeholder}} only when the kind is http',
    });
  }
});

export const baseUrl = httpUrl.refine((url) => !/[?#]/.test(url), 'must not have a query or a fragment');

/** Unlike a base URL it keeps its trailing slash, and may have placeholders after the host. */
export const endpointUrl = label(2000)
  .regex(/^https?:\/\/[^/?#{}@\\]+([/?]|$)/i, 'must be an http:// or https:// URL with a fixed host and no password')
  .refine((value) => URL.canParse(value), 'is not a valid URL');

/** The settings of a model provider's API. */
export const modelApiSchema = fixedConnectionSchema.extend({
  base_url: baseUrl,
  parameters: parameterRulesSchema.optional(),
});
export type ModelApi = z.output<typeof modelApiSchema>;
