import * as access from './access.ts';
import * as automation from './automation.ts';
import * as campaigns from './campaigns.ts';
import * as findings from './findings.ts';
import * as probes from './probes.ts';
import * as results from './results.ts';
import * as server from './server.ts';
import * as tap from './tap.ts';
import * as targets from './targets.ts';
import * as tickets from './tickets.ts';

/** Every table of the schema. A test compares them with what the migrations make. */
export const ENTITIES = [
  access,
  automation,
  campaigns,
  findings,
  probes,
  results,
  server,
  tap,
  targets,
  tickets,
].flatMap((module) => Object.values(module));
