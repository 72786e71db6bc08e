import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../../db/core/database.ts';
import { listRetests, type Retest } from '../../db/campaigns/retests.ts';
import type { BaselineChoice } from '../../domain/results/diff/trial.ts';
import type { Gate } from '../../domain/results/gate/gate.ts';
import type { GateRules } from '../../domain/results/gate/rules.ts';
import { hasRole, type Principal } from '../../domain/common/principal.ts';
import { gateCampaign } from '../results/diff.ts';
import type { Services } from '../services.ts';
import { startRetest } from './start.ts';

const POLL_MS = 200;

export interface RetestedGate extends Gate {
  /** The latest campaign that sent the new findings again. While it is running, the outcome can still change. */
  retest: Retest | null;
}

type Request = GateRules & BaselineChoice & { retest: boolean; wait_seconds: number };

/** Applies a gate. New findings that keep it open are sent again, if the caller may send. */
export async function gateWithRetest(
  services: Services,
  by: Principal,
  id: string,
  request: Request,
): Promise<RetestedGate> {
  const deadline = Date.now() + request.wait_seconds * 1000;
  const hasBaseline = Boolean(request.baseline ?? request.baseline_id);
  async function decide() {
    const retest = hasBaseline ? await waitForRetest(services.db, id, deadline) : null;
    const { gate, goal } = await gateCampaign(services, id, request);
    const complete = gate.checks.every(({ name, passed }) => passed || name !== 'complete');
    const open = complete && gate.diff?.unconfirmed && retest?.status !== 'RUNNING';
    return { gate: { ...gate, retest }, goal: open ? goal : null };
  }

  const first = await decide();
  if (!first.goal) return first.gate;
  if (!request.retest) return withWarning(first.gate, whyUnsettled(first.gate.retest));
  if (!hasRole(by, 'reviewer')) return withWarning(first.gate, 'Sending the new findings again takes a reviewer.');
  const obstacle = await startRetest(services, id, first.goal, by.name);
  const { gate, goal } = await decide();
  return goal ? withWarning(gate, obstacle ?? whyUnsettled(gate.retest)) : gate;
}

async function waitForRetest(db: Database, id: string, deadline: number): Promise<Retest | null> {
  for (; ; await sleep(POLL_MS)) {
    const retests = await listRetests(db, id);
    const running = retests.find(({ status }) => status === 'RUNNING');
    if (!running || Date.now() >= deadline) return running ?? retests.at(-1) ?? null;
  }
}

function whyUnsettled(retest: Retest | null): string {
  if (!retest) return 'The new findings have not been sent again.';
  const { campaign_id, status, error } = retest;
  const end = status === 'COMPLETED' ? 'could not test every new finding often enough' : `is ${status}`;
  return `The retest ${campaign_id} ${end}. ${error?.split('\n')[0] ?? ''}`.trim();
}

const withWarning = (gate: RetestedGate, warning: string): RetestedGate => ({
  ...gate,
  warnings: [warning, ...gate.warnings],
});
