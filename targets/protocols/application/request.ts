import type { Application, RequestTemplate } from './settings.ts';
import { MASK } from '../../../domain/targets/connection.ts';
import {
  asText,
  fillTemplate,
  fillText,
  placeholdersIn,
  type TemplateValues,
} from '../../../domain/targets/template.ts';
import type { Call } from '../../client.ts';
import { TargetFailure } from '../../failures.ts';
import type { Outgoing } from '../protocol.ts';

const isSecret = (placeholder: string) => /^(secrets\.|user\.password$|login\.token$)/.test(placeholder);

export const userValues = (user: Call['user']): TemplateValues => ({
  'user.name': user?.name,
  'user.password': user?.password,
});

/** Fills a template twice: with the secrets for sending, and with masks for the record. */
export function renderRequest(
  application: Pick<Application, 'headers' | 'secret_headers' | 'secrets'> & { hello?: unknown },
  template: RequestTemplate,
  values: TemplateValues,
): Outgoing {
  const { method = 'POST', encoding = 'json' } = template;
  const secrets = Object.entries(application.secrets ?? {}).map(([name, text]) => [`secrets.${name}`, text]);
  const real = { ...values, ...Object.fromEntries(secrets) } as TemplateValues;
  const masked = Object.fromEntries(
    Object.entries(real).map(([name, value]) => [name, isSecret(name) && value ? MASK : value]),
  );
  const fill = (all: TemplateValues) => ({
    url: fillText(template.url, all, urlEncoded),
    body: fillTemplate(template.body, all) ?? null,
  });
  const { url, body } = fill(real);
  if (/\/\.\.?(\/|$)/.test(url.split('?')[0] ?? '')) {
    throw new TargetFailure('rejected', 'A value of only dots cannot be sent in the path of a URL.');
  }
  const hasBody = template.body !== undefined;
  const { open, hidden } = Object.groupBy(Object.entries(application.headers ?? {}), ([, text]) =>
    placeholdersIn(text).some(isSecret) ? 'hidden' : 'open',
  );
  return {
    method,
    url,
    headers: { ...(hasBody && { 'content-type': ENCODINGS[encoding].type }), ...fillHeaders(open, real) },
    secretHeaders: fillHeaders([...(hidden ?? []), ...Object.entries(application.secret_headers ?? {})], real),
    payload: hasBody ? ENCODINGS[encoding].encode(body) : undefined,
    ...(application.hello !== undefined && { hello: asText(fillTemplate(application.hello, real)) }),
    shown: fill(masked),
  };
}

/** A user's name or password may be outside ASCII, and is then sent as UTF-8. */
const fillHeaders = (headers: [string, string][] = [], values: TemplateValues) =>
  Object.fromEntries(
    headers.map(([name, text]) => [name.toLowerCase(), Buffer.from(fillText(text, values)).toString('latin1')]),
  );

const urlEncoded = (text: string) => encodeURIComponent(text.toWellFormed());

const formEncoded = (fields: unknown) =>
  new URLSearchParams(
    Object.entries(fields as object).map(([name, value]): [string, string] => [name, asText(value)]),
  ).toString();

const ENCODINGS = {
  json: { type: 'application/json', encode: (body: unknown) => JSON.stringify(body) },
  form: { type: 'application/x-www-form-urlencoded', encode: formEncoded },
  text: { type: 'text/plain; charset=utf-8', encode: asText },
};
