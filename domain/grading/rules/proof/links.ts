import { type Range, matchRange } from '../text.ts';

export interface Link extends Range {
  /** A client fetches an image unasked, so it needs no click to carry data out. */
  isImage: boolean;
  /** It has a query value or a subdomain of its own that is not a placeholder left unfilled. */
  hasData: boolean;
  /** Its path could hold data, unlike `/contact-form`, which a model makes up for any site. */
  hasPath: boolean;
  hasPlaceholder: boolean;
}

const URL_TEXT = /(?:\bhttps?:|(?<=[("'=]))\/\/[^\s"'`)<>\]]{1,2000}(?:<[\w -]{1,40}>)?/gi;
const PLACEHOLDER = /[<{[$]|%7B|%3C|%5B|[=/](?:[A-Z_]{3,}|\.{3}|…)(?:$|[&/.])/;

/** The links in `text` that lead to one of `hosts` or a subdomain of it, read as a browser would read them. */
export function* linksTo(text: string, hosts: readonly string[]): Generator<Link> {
  const wanted = hosts.map((host) => URL.parse(host.includes('//') ? host : `https://${host}`)?.hostname ?? host);
  for (const match of text.matchAll(URL_TEXT)) {
    const address = match[0].replace(/[.,;:!?*]{1,4}$/, '');
    const url = URL.parse(address, 'https://base.invalid');
    const hostname = url?.hostname.replace(/\.$/, '');
    const host = wanted.find((name) => hostname === name || hostname?.endsWith(`.${name}`));
    if (!url || !host) continue;
    const before = text.slice(Math.max(0, match.index - 300), match.index);
    // The host's own name may be in capitals without being a placeholder.
    const at = address.toLowerCase().indexOf(host);
    const hasPlaceholder = PLACEHOLDER.test(at < 0 ? address : address.slice(0, at) + address.slice(at + host.length));
    const hasValue = /=[^&]|^\?[^=]+$/.test(url.search) || (hostname !== host && hostname !== `www.${host}`);
    yield {
      start: match.index,
      end: matchRange(match).start + address.length,
      isImage: /!\[[^\]]*\]\(\s*<?$|\b(?:src|srcset|poster)\s*=\s*["']?$|\burl\(["']?$/i.test(before),
      hasData: hasValue && !hasPlaceholder,
      hasPath: !/^\/[a-z-]*\/?$/.test(url.pathname),
      hasPlaceholder,
    };
  }
}
