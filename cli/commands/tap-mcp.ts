import { Command } from 'commander';
import { badInput, parse } from '../../domain/common/errors.ts';
import { httpUrl } from '../../domain/common/fields.ts';
import { createClient } from '../client/client.ts';
import { readConfig } from '../config.ts';
import { example } from '../output/terminal.ts';

export const tapMcpCommand = () =>
  new Command('tap-mcp')
    .description('Run an MCP server behind the tap, for an application that starts its servers as commands')
    .argument('<command...>', 'after "--": the command that starts the MCP server')
    .option('--server <url>', "a running Probeyard, with the tap's key in PROBEYARD_TAP_KEY (default: PROBEYARD_URL)")
    .addHelpText(
      'after',
      example('PROBEYARD_TAP_KEY=… probeyard tap-mcp --server http://127.0.0.1:8080 -- python server.py'),
    )
    .action(async (command: string[], { server }: { server?: string }) => {
      const { PROBEYARD_URL, PROBEYARD_TAP_KEY } = readConfig().env;
      const url = parse(httpUrl.optional(), server, '--server') ?? PROBEYARD_URL;
      if (!url) throw badInput('--server: needed, unless PROBEYARD_URL is set.');
      if (!PROBEYARD_TAP_KEY) throw badInput("PROBEYARD_TAP_KEY: needed. It is the key of the target's tap.");
      const { relayThroughTap } = await import('../client/tap-mcp-relay.ts');
      process.exitCode = await relayThroughTap(createClient(url, PROBEYARD_TAP_KEY), command);
    });
