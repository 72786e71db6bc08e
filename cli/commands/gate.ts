import { Command } from 'commander';
import { badInput } from '../../domain/common/errors.ts';
import { type ServerFlags, withClient, withServerFlags } from '../client/client.ts';
import { applyGate } from '../gate/apply.ts';
import { loadProject } from '../scan/project.ts';
import { type GateFlags, buildGateRequest, withGateFlags } from '../gate/request.ts';
import { GATE_EXIT, gateText } from '../gate/text.ts';
import { example, print, stopRequested } from '../output/terminal.ts';

export const gateCommand = () =>
  withServerFlags(withGateFlags(new Command('gate')))
    .description('Check a finished campaign. Exits 0 if it passes, 1 if it fails, and 3 if it is incomplete')
    .argument('<campaign>')
    .addHelpText('after', example('probeyard gate cmp_0664 --fail-on critical --baseline cmp_0663'))
    .action(async (id: string, flags: ServerFlags & GateFlags) => {
      const request = buildGateRequest(flags, loadProject(flags.config).gate);
      if (!request) throw badInput('The gate has nothing to check. Add --fail-on, --min-coverage or --baseline.');
      const gate = await withClient(flags, (client) => applyGate(client, id, request, stopRequested()));
      print(flags.json ? JSON.stringify(gate, null, 2) : gateText(gate));
      process.exitCode = GATE_EXIT[gate.outcome];
    });
