import { Command } from 'commander';
import { Readable } from 'node:stream';
import { z } from 'zod';
import { parse } from '../../domain/common/errors.ts';
import { REPORT_FORMATS } from '../../domain/reports/formats.ts';
import { type ServerFlags, withClient, withServerFlags } from '../client/client.ts';
import { formatOfPath, reportText, requireWritable, saveReport } from '../output/report-file.ts';
import { example, printable, printStream, say } from '../output/terminal.ts';

interface Flags extends ServerFlags {
  format?: string;
  output?: string;
  answers: boolean;
  location?: string;
}

export const reportCommand = () =>
  withServerFlags(new Command('report'))
    .description('Write the report of a campaign or a group')
    .argument('<id>', 'a campaign (cmp_…) or a group (grp_…)')
    .option('-o, --output <file>', 'its extension gives the format (default: stdout)')
    .option('--format <format>', `${REPORT_FORMATS.join(', ')} (default on stdout: md)`)
    .option('--no-answers', 'leave out every prompt and answer')
    .option('--location <path>', "the file in your repository that SARIF's results point at")
    .addHelpText('after', example('probeyard report cmp_0663 -o report.html', 'probeyard report grp_0663 --format csv'))
    .action(report);

async function report(id: string, { output, answers, location, ...flags }: Flags): Promise<void> {
  const named = parse(z.enum(REPORT_FORMATS).optional(), flags.format?.toLowerCase(), '--format');
  const download = { format: named ?? (output ? formatOfPath(output) : 'md'), answers, location };
  if (output) requireWritable(output);
  await withClient(flags, async (client) => {
    if (output) return saveReport(client, id, output, download).then(() => say(`Wrote ${output}.`));
    // Only JSON can still hold a character that a terminal acts on, and its escape means the same there.
    await printStream(Readable.from(reportText(client, id, download)).map(printable));
  });
}
