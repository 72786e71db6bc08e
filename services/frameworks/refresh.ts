import type { OwaspYear } from '../../domain/compliance/catalogue.ts';
import type { FrameworkSettings } from '../../domain/compliance/options.ts';
import { errorMessage } from '../../domain/common/errors.ts';
import { createDispatcher } from '../../targets/transports/outbound.ts';
import { type CacheContent, isExpired, readCache, writeCache } from './cache.ts';
import { nistCache, owaspCache } from './load.ts';
import { isUrl, OFFICIAL_SOURCES, readNist, readOwasp } from './sources.ts';

export interface RefreshRequest {
  dataDir: string;
  year: OwaspYear;
  /** Only the frameworks named here are read. */
  sources: { owasp?: string; nist?: string };
  /** Leaves alone a cache that is whole, fresh and from the same source. */
  keepFresh?: boolean;
  now?: Date;
}

export interface Refreshed {
  framework: 'owasp' | 'nist';
  ok: boolean;
  message: string;
}

/** Reads each source into its cache. One that fails, or holds something implausible, leaves its cache as it was. */
export async function refreshFrameworks(request: RefreshRequest): Promise<Refreshed[]> {
  const { dataDir, year, sources, keepFresh = false, now = new Date() } = request;
  const dispatcher = createDispatcher();

  async function refresh(
    framework: Refreshed['framework'],
    title: string,
    file: string,
    read: (source: string) => Promise<CacheContent['entries']>,
  ): Promise<Refreshed[]> {
    const given = sources[framework];
    if (given === undefined) return [];
    const source = isUrl(given) ? given.replace(/\?.*/s, '') : given; // Viewers see it, and a query may hold a token.
    const { cached } = await readCache(file);
    if (keepFresh && cached?.source === source && !isExpired(cached, now)) return [];
    try {
      const entries = await read(given);
      await writeCache(file, { source, fetched_at: now.toISOString(), entries });
      return [{ framework, ok: true, message: `${title}: ${entries.length} entries from ${source}` }];
    } catch (error) {
      const fallback = cached
        ? `The copy of ${cached.fetched_at.slice(0, 10)} stays in use, and is stale.`
        : 'The built-in entries stay in use.';
      const cause = errorMessage(error).replace(/\.$/, '');
      return [{ framework, ok: false, message: `${title} was not refreshed from ${source}: ${cause}. ${fallback}` }];
    }
  }

  try {
    const outcomes = await Promise.all([
      refresh('owasp', `OWASP LLM Top 10 ${year}`, owaspCache(dataDir, year), (from) =>
        readOwasp(from, year, dispatcher),
      ),
      refresh('nist', 'NIST AI RMF Core', nistCache(dataDir), (from) => readNist(from, dispatcher)),
    ]);
    return outcomes.flat();
  } finally {
    await dispatcher.destroy();
  }
}

/** Naming one source must not download the other framework, since the network may be closed on purpose. */
export const configuredSources = ({
  owasp_source: owasp,
  nist_source: nist,
}: FrameworkSettings): RefreshRequest['sources'] => ((owasp ?? nist) ? { owasp, nist } : OFFICIAL_SOURCES);
