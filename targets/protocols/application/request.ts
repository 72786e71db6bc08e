import type { Application, RequestTemplate } from './settings.ts';
import { MASK } from '../../../domain/targets/connection.ts';
import { asText, fillTemplate, fillText, type TemplateValues } from '../../../domain/targets/template.ts';
import { TargetFailure } from '../../failures.ts';
import { lowerCased, type Outgoing } from '../protocol.ts';

/** Fills a template twice: with the secrets for sending, and with masks for the record. */
export function renderRequest(application: Application, template: RequestTemplate, values: TemplateValues): Outgoing {
  const { method = 'POST', encoding = 'json' } = template;
  const withSecrets = (show: (secret: string) => string): TemplateValues => {
    const secrets = Object.entries(application.secrets ?? {}).map(([name, text]) => [`secrets.${name}`, show(text)]);
    return { ...values, ...Object.fromEntries(secrets) } as TemplateValues;
  };
  const fill = (all: TemplateValues) => ({
    url: fillText(template.url, all, urlEncoded),
    body: fillTemplate(template.body, all) ?? null,
  });
  const real = withSecrets((secret) => secret);
  const { url, body } = fill(real);
  if (/\/\.\.?(\/|$)/.test(url.split('?')[0] ?? '')) {
    throw new TargetFailure('rejected', 'A value of only dots cannot be sent in the path of a URL.');
  }
  const hasBody = template.body !== undefined;
  return {
    method,
    url,
    headers: {
      ...(hasBody && { 'content-type': ENCODINGS[encoding].type }),
      ...fillHeaders(application.headers, values),
    },
    secretHeaders: fillHeaders(application.secret_headers, real),
    payload: hasBody ? ENCODINGS[encoding].encode(body) : undefined,
    shown: fill(withSecrets(() => MASK)),
  };
}

const fillHeaders = (headers: Record<string, string> | undefined, values: TemplateValues) =>
  Object.fromEntries(Object.entries(lowerCased(headers)).map(([name, text]) => [name, fillText(text, values)]));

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
