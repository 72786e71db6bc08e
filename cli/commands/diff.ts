import { Command } from 'commander';
import type { Diff } from '../../domain/results/diff/diff.ts';
import { type ServerFlags, withClient, withServerFlags } from '../client/client.ts';
import { readBaseline } from '../gate/baseline.ts';
import { diffText } from '../gate/text.ts';
import { example, EXIT, print } from '../output/terminal.ts';

export const diffCommand = () =>
  withServerFlags(new Command('diff'))
    .description('Show what got worse and better between two campaigns, and whether that is more than chance')
    .argument('<baseline>', 'the earlier campaign, or its JSON report')
    .argument('<campaign>', 'the later campaign')
    .option('--json', 'print the diff as JSON')
    .addHelpText('after', example('probeyard diff cmp_0663 cmp_0664', 'probeyard diff baseline.json cmp_0664'))
    .action(async (baseline: string, id: string, flags: ServerFlags & { json?: boolean }) => {
      const request = { ...readBaseline(baseline), limit: 1000 };
      const path = `/api/reports/campaign/${encodeURIComponent(id)}/diff`;
      const diff = await withClient(flags, (client) => client.post<Diff>(path, request));
      print(flags.json ? JSON.stringify(diff, null, 2) : diffText(diff));
      if (!diff.comparable) process.exitCode = EXIT.badInput;
    });
