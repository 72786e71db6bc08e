import { Command } from 'commander';
import { type ServerFlags, withClient, withServerFlags } from '../client/client.ts';
import { readConfig } from '../config.ts';
import { example } from '../output/terminal.ts';

export const mcpCommand = () =>
  withServerFlags(new Command('mcp'))
    .description('Serve the MCP tools on stdin and stdout, for a client that starts its servers as commands')
    .addHelpText('after', example('PROBEYARD_TOKEN=… probeyard mcp --server https://probeyard.example.com'))
    .action(async (flags: ServerFlags) => {
      const { relayMcp } = await import('../client/mcp-relay.ts');
      // Without a token of its own, the assistant acts as the local admin, whom the server's MCP treats as a reviewer.
      await withClient(flags, relayMcp, readConfig().env.PROBEYARD_TOKEN);
    });
