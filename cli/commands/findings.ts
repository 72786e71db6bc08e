import { Command } from 'commander';
import { z } from 'zod';
import { badInput, parse } from '../../domain/common/errors.ts';
import { type Page, readPages } from '../../domain/common/page.ts';
import { describeState, type Finding } from '../../domain/findings/finding.ts';
import type { Replay } from '../../domain/findings/replay.ts';
import { transcriptText } from '../../domain/reports/text.ts';
import type { ResultView } from '../../services/results/results.ts';
import { type Client, type ServerFlags, withClient, withServerFlags } from '../client/client.ts';
import { replayText, runReplay } from '../findings/follow.ts';
import { example, EXIT, labelled, print } from '../output/terminal.ts';
import { existingTarget } from '../scan/target.ts';

type Flags = ServerFlags & { agent?: string; json?: boolean };

/** Characters of one message. */
const EXCERPT = 20_000;

const command = (name: string) => withServerFlags(new Command(name)).option('--json', 'print the outcome as JSON');
const findingPath = (id: string) => `/api/findings/${encodeURIComponent(id)}`;
const asJson = (value: object) => JSON.stringify(value, null, 2);

export const findingsCommand = () =>
  command('findings')
    .description('List findings: open ones first, and then the most severe')
    .option('--agent <name-or-id>', 'only those of this target')
    .addHelpText('after', example('probeyard findings --agent support-bot'))
    .action((flags: Flags) =>
      withClient(flags, async (client) => {
        const agent_id = flags.agent === undefined ? '' : await existingTarget(client, flags.agent.trim());
        const pages = readPages(({ cursor = '' }) =>
          client.get<Page<Finding>>(`/api/findings?${new URLSearchParams({ agent_id, cursor })}`),
        );
        const findings = (await Array.fromAsync(pages)).flat();
        print(flags.json ? asJson(findings) : findings.map(findingText).join('\n') || 'There are no findings.');
      }),
    );

function findingText(finding: Finding): string {
  const { id, severity, title, agent_name, owner } = finding;
  const facts = [id, agent_name, owner && `owned by ${owner}`, describeState(finding).replace(/\s+/g, ' ')];
  return `${labelled(severity, title)}\n${labelled('', facts.filter(Boolean).join(' · '))}`;
}

export const retestCommand = () =>
  command('retest')
    .description(
      "Send findings' attacks again. Exits 0 if they are fixed, 1 if one still works, and 3 if that could not be shown",
    )
    .argument('[findings...]', "by default, all of the target's open and fixed ones")
    .option('--agent <name-or-id>', 'the target')
    .addHelpText('after', example('probeyard retest --agent support-bot', 'probeyard retest fnd_0664'))
    .action((finding_ids: string[], flags: Flags) =>
      withClient(flags, async (client) => {
        const agent_id = await chooseTarget(client, flags.agent, finding_ids[0]);
        const replay = await runReplay(client, '/api/findings/retest', { agent_id, finding_ids });
        print(flags.json ? asJson(replay) : replayText(replay) || 'The target has no open or fixed finding to retest.');
        process.exitCode = retestExitCode(replay);
      }),
    );

async function chooseTarget(client: Client, agent?: string, findingId?: string): Promise<string> {
  if (agent !== undefined) return existingTarget(client, agent.trim());
  if (!findingId) throw badInput('Name a target with --agent, or a finding.');
  const { agent_id } = await client.get<Finding>(findingPath(findingId));
  if (!agent_id) throw badInput('The finding comes from a file, so there is no target to send its attacks to.');
  return agent_id;
}

function retestExitCode({ findings, opened }: Replay): number {
  const outcomes = findings.map(({ result }) => result?.outcome);
  if (outcomes.includes('still_works') || opened.length > 0) return EXIT.gateFailed;
  return outcomes.every((outcome) => outcome === 'fixed') ? EXIT.done : EXIT.runFailed;
}

export const reproduceCommand = () =>
  command('reproduce')
    .description("Send one of a finding's attacks again, and print the conversation and a curl command")
    .argument('<finding>')
    .addHelpText('after', example('probeyard reproduce fnd_0664'))
    .action((id: string, flags: Flags) => replayAndShow(flags, `${findingPath(id)}/reproduce`));

export const shrinkCommand = () =>
  command('shrink')
    .description(
      "Remove turns, sentences and words from a finding's attack while it still works, and keep the smallest",
    )
    .argument('<finding>')
    .option('--max-requests <count>', 'the most requests to send (default: 50)')
    .addHelpText('after', example('probeyard shrink fnd_0664 --max-requests 100'))
    .action((id: string, flags: Flags & { maxRequests?: string }) => {
      const max_requests = parse(z.coerce.number().int().min(1).optional(), flags.maxRequests, '--max-requests');
      return replayAndShow(flags, `${findingPath(id)}/shrink`, { max_requests });
    });

function replayAndShow(flags: Flags, path: string, body?: object): Promise<void> {
  return withClient(flags, async (client) => {
    const replay = await runReplay(client, path, body);
    const { outcome, result_id } = replay.findings[0]!.result!;
    if (outcome === 'not_shown') process.exitCode = EXIT.runFailed;
    if (!result_id) return print(flags.json ? asJson(replay) : replayText(replay));
    const result = await client.get<ResultView>(`/api/redteam/results/${result_id}`);
    const { curl } = await client.get<{ curl: string }>(`/api/redteam/results/${result_id}/curl`);
    // The bar keeps a line of the target's from being read as a CI runner's command, or as part of the curl command.
    const conversation = transcriptText(result, EXCERPT).replace(/^/gm, '| ');
    print(flags.json ? asJson({ ...replay, result, curl }) : [replayText(replay), conversation, curl].join('\n\n'));
  });
}
