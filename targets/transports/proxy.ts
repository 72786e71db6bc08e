export const isLoopback = (url: string | URL): boolean =>
  /^(localhost\.?|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);

/** The proxy through which to tunnel to `host:port`, by the same rules as for HTTPS calls. Undefined means none. */
export function findProxy(address: string, env: NodeJS.ProcessEnv): string | undefined {
  const { hostname, port } = new URL(`tcp://${address.toLowerCase()}`);
  if (isLoopback(`tcp://${hostname}`)) return undefined;
  const host = hostname.replace(/^\[|[\].]$/g, '');
  const isExempt = (env.no_proxy || env.NO_PROXY || '').split(/[,\s]+/).some((entry) => {
    const [, named = entry, onlyPort = port] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
    const name = named.toLowerCase().replace(/^(\*?\.|\[)|[\].]$/g, '');
    const matches = name === '*' || host.endsWith(`.${name}`) || (host === name && !named.startsWith('*.'));
    return matches && onlyPort === port;
  });
  return isExempt ? undefined : env.https_proxy || env.HTTPS_PROXY || env.http_proxy || env.HTTP_PROXY || undefined;
}
