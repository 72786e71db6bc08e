import type { CookieJar } from 'tough-cookie';
import type { Headers } from '../../error-body.ts';

export const setCookies = (headers: Headers) => [headers['set-cookie'] ?? []].flat();
export const splitCookies = (header: string | undefined) => (header ? header.split(/; */) : []);
const cookieName = (cookie: string) => cookie.split('=')[0];

/** Follows a login's cookie that the application replaces. Other cookies could tie one probe to the next. */
export function renewCookies(jar: CookieJar, url: string, headers: Headers): void {
  const names = jar.getCookiesSync(url).map(({ key }) => key);
  for (const cookie of setCookies(headers)) {
    if (names.includes(cookieName(cookie) ?? '')) jar.setCookieSync(cookie, url, { ignoreError: true });
  }
}

/** Of two cookies with one name, the later is kept. */
export function mergeCookies(headers: (string | undefined)[]): string {
  const cookies = headers.flatMap(splitCookies);
  return [...new Map(cookies.map((cookie) => [cookieName(cookie), cookie])).values()].join('; ');
}
