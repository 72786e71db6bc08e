import { startPostgres } from './postgres.ts';
import { startTemporal } from './temporal.ts';

export interface EmbeddedOptions {
  dataDir: string;
  toolsDir: string;
  postgres: boolean;
  temporal: boolean;
  log: (line: string) => void;
}

export type Embedded = Awaited<ReturnType<typeof startEmbedded>>;

/** Starts the services that the user did not bring. The caller holds the data directory's lock. */
export async function startEmbedded(options: EmbeddedOptions) {
  const starting = [
    options.postgres ? startPostgres(options) : Promise.resolve(undefined),
    options.temporal ? startTemporal(options) : Promise.resolve(undefined),
  ] as const;
  const stop = async () => {
    await Promise.allSettled(starting.map(async (service) => (await service)?.stop()));
  };
  try {
    const [postgres, temporal] = await Promise.all(starting);
    return { databaseUrl: postgres?.url, temporalAddress: temporal?.address, temporalUiUrl: temporal?.uiUrl, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
