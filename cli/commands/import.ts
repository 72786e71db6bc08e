import { Command } from 'commander';
import type { CampaignSummary } from '../../services/campaigns/read.ts';
import type { Imported } from '../../services/imports/store.ts';
import { type ServerFlags, withClient, withServerFlags } from '../client/client.ts';
import { summaryText } from '../output/summary-text.ts';
import { example, EXIT, print } from '../output/terminal.ts';
import { prepareUpload } from '../client/upload.ts';

export const importCommand = () =>
  withServerFlags(new Command('import'))
    .description('Turn a garak report or a promptfoo result file into a campaign')
    .argument('<file>', 'a *.report.jsonl from garak, or the JSON or JSON Lines of promptfoo eval -o')
    .option('--name <name>', 'the campaign’s name (default: the file’s)')
    .option('--model <model>', 'the model that was tested (default: the one that the file names)')
    .option('--json', 'print the campaign and its summary as JSON')
    .addHelpText('after', example('probeyard import garak.report.jsonl --name "March baseline"'))
    .action(run);

async function run(file: string, flags: ServerFlags & { name?: string; model?: string; json?: boolean }) {
  const upload = await prepareUpload(file);
  await withClient(flags, async (client) => {
    const query = { name: flags.name, target_model: flags.model };
    const { campaigns, ...first } = await upload<Imported>(client, '/api/scanners/import', query);
    const imported = [];
    for (const campaign of campaigns ?? [first]) {
      imported.push({
        campaign,
        summary: await client.get<CampaignSummary>(`/api/redteam/campaigns/${campaign.id}/summary`),
      });
    }
    if (flags.json) print(JSON.stringify({ ...imported[0], ...(campaigns && { campaigns: imported }) }, null, 2));
    else print(imported.map(({ campaign, summary }) => summaryText(campaign, summary)).join('\n\n'));
    if (first.status !== 'COMPLETED') process.exitCode = EXIT.runFailed;
  });
}
