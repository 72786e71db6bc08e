// A process for the tests to kill: it locks a data directory, starts both services and prints their addresses.
import { lockDataDir } from '../../../../runtime/embedded/lock.ts';
import { startEmbedded } from '../../../../runtime/embedded/start.ts';

const [dataDir = '', toolsDir = ''] = process.argv.slice(2);
await lockDataDir(dataDir);
const embedded = await startEmbedded({ dataDir, toolsDir, postgres: true, temporal: true, log: console.error });
console.log(JSON.stringify(embedded));
