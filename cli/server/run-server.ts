import { mintOperatorToken } from '../../services/access/api-tokens.ts';
import { listCampaigns } from '../../services/campaigns/read.ts';
import { createClient } from '../client/client.ts';
import { type ConfigFlags, readConfig } from '../config.ts';
import { startDemo } from './demo.ts';
import { plainLog } from './log.ts';
import { type Part, type Product, startProduct } from './product.ts';
import { labelled, print, say, stopRequested } from '../output/terminal.ts';

/** Serves until SIGINT or SIGTERM, then drains. */
export async function runServer(part: Part, flags: ConfigFlags & { demo?: boolean }): Promise<void> {
  const config = readConfig(flags);
  // A person watches the demo, so it writes JSON logs only when a level asks for them.
  const forPerson = flags.demo && !config.env.PROBEYARD_LOG_LEVEL;
  if (forPerson) say('Starting Probeyard...');
  await using product = await startProduct(config, part, { log: forPerson ? plainLog() : undefined });
  const stopped = Promise.race([stopRequested(), product.failed]);
  if (product.adminToken) print(`Admin token (shown once): ${product.adminToken}`);
  using demo = flags.demo && product.url ? await startDemo(createClient(product.url, product.localToken)) : undefined;
  await Promise.race([stopped, greet(product, demo)]);
  await stopped;
}

async function greet({ url, services }: Product, demo?: { show(): Promise<string> }): Promise<void> {
  if (!url) return print('Probeyard worker is ready.');
  const link = demo && `${url}${await demo.show()}#link=${await mintOperatorToken(services.db, 'link')}`;
  const running = (await listCampaigns(services, { status: ['RUNNING'], limit: 20 })).items.map(({ id }) => id);
  const rows = [
    ['Results', link && `${link}  (signs you in once, within an hour)`],
    ['Dashboard, API', url],
    ['Gateway', `${url}/v1`],
    ['Temporal UI', services.temporalUiUrl],
    ['Data', services.dataDir],
    ['Running', running.join(', ')],
  ] as const;
  print(['Probeyard is ready.', ...rows.flatMap(([name, value]) => (value ? labelled(name, value) : []))].join('\n'));
}
