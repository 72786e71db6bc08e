import { badInput, quote } from '../common/errors.ts';
import { splitCommand } from './shell-words.ts';

/** The request that a curl command would send. */
export interface CurlRequest {
  method: string;
  url: string;
  /** By name in lower case. */
  headers: Record<string, string>;
  body?: string;
}

const HEADER_OPTIONS = new Map(
  Object.entries({ '-A': 'user-agent', '--user-agent': 'user-agent', '-e': 'referer', '--referer': 'referer' }),
);
const DATA_OPTIONS = ['-d', '--data', '--data-raw', '--data-binary', '--data-ascii', '--data-urlencode', '--json'];
const IGNORED_WITH_VALUE = ['-o', '--output', '-m', '--max-time', '--connect-timeout', '-w', '--write-out', '--retry'];
const IGNORED =
  /^(-[sSvikLNfg#]+|--(compressed|silent|show-error|verbose|include|insecure|location|no-buffer|fail|fail-with-body|globoff|http[\d.]+|path-as-is))$/;

/** Reads a curl command as Chrome, Firefox or Safari copies it. It never reads a file that the command names. */
export function readCurl(text: string): CurlRequest {
  const [program = '', ...words] = splitCommand(text);
  if (!/^curl(\.exe)?$/i.test(program)) throw badInput('Expected an address, or a request copied with "Copy as cURL".');
  const headers = new Map<string, string>();
  const [urls, data]: [string[], string[]] = [[], []];
  let method: string | undefined;
  let dataInUrl = false;
  const addHeader = (name: string, value: string) =>
    headers.set(name, name === 'cookie' && headers.has(name) ? `${headers.get(name)}; ${value}` : value);

  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, option = word, attached] = /^(-[XHdbuAe])([^]+)$/.exec(word) ?? /^(--[\w-]+)=([^]*)$/.exec(word) ?? [];
    const value = () => attached ?? words.shift() ?? refuse(`ends after ${option}, which needs a value`);
    if (option === '-H' || option === '--header') {
      const [, name, content = ''] = /^([^:;\s]+)[:;]([^]*)$/.exec(value()) ?? [];
      if (name) addHeader(name.toLowerCase(), content.trim());
    } else if (DATA_OPTIONS.includes(option)) {
      data.push(readData(option, value()));
      if (option === '--json') addHeader('content-type', 'application/json');
    } else if (option === '-b' || option === '--cookie') addHeader('cookie', readCookies(value()));
    else if (option === '-u' || option === '--user') addHeader('authorization', basic(value()));
    else if (option === '-X' || option === '--request') method = value().toUpperCase();
    else if (option === '-G' || option === '--get') dataInUrl = true;
    else if (option === '--url') urls.push(value());
    else if (HEADER_OPTIONS.has(option)) addHeader(HEADER_OPTIONS.get(option) ?? '', value());
    else if (IGNORED_WITH_VALUE.includes(option)) value();
    else if (!option.startsWith('-')) urls.push(option);
    else if (!IGNORED.test(option)) refuse(`has the option ${quote(option)}, which is not supported`);
  }

  const [address, ...others] = urls;
  if (!address || others.length > 0)
    return refuse('must have one address. Copy only the request that carries your message');
  const url = /^\w+:\/\//.test(address) ? address : `http://${address}`;
  const body = data.length > 0 ? data.join('&') : undefined;
  const request = {
    headers: Object.fromEntries(headers),
    method: method ?? (body === undefined || dataInUrl ? 'GET' : 'POST'),
  };
  if (body === undefined) return { ...request, url };
  return dataInUrl ? { ...request, url: `${url}${url.includes('?') ? '&' : '?'}${body}` } : { ...request, url, body };
}

function refuse(problem: string): never {
  throw badInput(`The curl command ${problem}.`);
}

function readData(option: string, value: string): string {
  if (option !== '--data-raw' && value.startsWith('@'))
    refuse('reads its body from a file. Put the body in the command');
  if (option !== '--data-urlencode') return value;
  const at = value.indexOf('=') + 1;
  return value.slice(0, at) + encodeURIComponent(value.slice(at).toWellFormed());
}

const readCookies = (value: string) =>
  value.includes('=') ? value : refuse('reads its cookies from a file. Put them in the command');

const basic = (credentials: string) => `Basic ${Buffer.from(credentials).toString('base64')}`;
