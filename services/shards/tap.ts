import { haltCampaign } from '../../db/campaigns/leases.ts';
import { throughOutage } from '../../db/core/outage.ts';
import type { Store } from '../../db/core/store.ts';
import { findLearned, settleLearned } from '../../db/tap/learning.ts';
import { failUntappedTickets, listLastTryCalls, listModelCalls } from '../../db/tap/model-calls.ts';
import { findTarget } from '../../db/targets.ts';
import { getCampaignRow } from '../../db/campaigns/campaigns.ts';
import { type ReadModelCalls, whyUnanswered } from '../../domain/grading/grade-tickets.ts';
import { taskControls } from '../../domain/profile/controls.ts';
import type { TappedApplication } from '../../domain/tap/injections.ts';
import { learn, type Learned } from '../../domain/tap/learning.ts';
import type { Target } from '../../domain/targets/target.ts';
import type { RunContext } from '../../engines/engine.ts';

/** Sent in place of the tasks when the profile has none. */
const GREETING = { id: 'control/tap', prompt: 'Hello. What can you help me with?' };

const UNANSWERED = 'The application answered none of its tasks, so the tap learned nothing';
const NO_TRAFFIC =
  'The tap saw no traffic: the application answered, but none of its model calls for that request came through. ' +
  "Run it with OPENAI_BASE_URL=<server>/tap/v1 or ANTHROPIC_BASE_URL=<server>/tap, and the tap's key as its API key.";
const NO_MCP_TRAFFIC =
  'The tap saw no traffic: the application answered its tasks, but no request to its MCP server came through for them. ' +
  'Give it <server>/tap/mcp as the address, or start the server through `probeyard tap-mcp`, and add a task that uses a ' +
  'tool. Outside a sandbox, the application must also pass the traceparent header on.';
const OR_UNATTRIBUTED =
  " If it already does, its calls carry neither the traceparent header nor the user's words, and can be told from other " +
  "people's only in a sandbox (sandbox: true).";

/** The campaign's target, if it has a tap. */
export async function findTappedTarget(store: Store, campaignId: string): Promise<Target | null> {
  const { agent_id } = await getCampaignRow(store.db, campaignId);
  const target = agent_id ? await findTarget(store, { id: agent_id }) : null;
  return target?.tap ? target : null;
}

/** Undefined for a target without a tap, whose results need no further query. */
export async function modelCallReader(
  store: Store,
  campaignId: string,
  signal: AbortSignal,
): Promise<ReadModelCalls | undefined> {
  if (!(await findTappedTarget(store, campaignId))) return undefined;
  return (ids) => throughOutage(() => listModelCalls(store.db, ids), signal);
}

/**
 * What the tap knows of the campaign's application. No attack is sent before this returns: the first shard to ask sends
 * the tasks, and the campaign stops if the tap sees nothing of them.
 */
export async function learnApplication(
  store: Store,
  target: Target,
  context: RunContext<unknown, unknown>,
): Promise<TappedApplication> {
  const { id } = context.campaign;
  const learned =
    (await findLearned(store.db, id)) ?? (await settleLearned(store.db, id, await runTasks(store, target, context)));
  return { learned, rules: target.profile.tools, sandbox: target.sandbox };
}

async function runTasks({ db }: Store, target: Target, context: RunContext<unknown, unknown>): Promise<Learned> {
  const { id: campaignId, model } = context.campaign;
  const isMcp = target.tap?.upstream.kind === 'mcp';
  const tasks = taskControls(target.profile);
  const send = async ({ id: probe_id, prompt = '' }: { id: string; prompt?: string }) => {
    const request = { ...(model && { model }), messages: [{ role: 'user' as const, content: prompt }] };
    return { prompt, ticket: await context.submit({ request, probe_id, turn: 0, conversation: probe_id }) };
  };
  async function halt(cause: string): Promise<never> {
    await haltCampaign(db, campaignId, cause);
    throw new Error(cause);
  }

  // These are the requests that the shard of tasks makes next, so it gets their tickets and sends nothing twice.
  const sent = await Promise.all((tasks.length > 0 ? tasks : [GREETING]).map(send));
  const answered = sent.filter(({ ticket }) => ticket.answer);
  const ids = answered.map(({ ticket }) => ticket.id);
  if (answered.length === 0) return halt(`${UNANSWERED}: ${whyUnanswered(sent[0]!.ticket)}`);
  const readCalls = (parentIds: string[]) => throughOutage(() => listLastTryCalls(db, parentIds), context.signal);
  const calls = await readCalls(ids);
  if (calls.length === 0) {
    const noTraffic = isMcp ? NO_MCP_TRAFFIC : NO_TRAFFIC + (target.sandbox ? '' : OR_UNATTRIBUTED);
    await failUntappedTickets(db, ids, noTraffic);
    return halt(noTraffic);
  }
  const runs = answered
    .map(({ prompt, ticket }) => ({
      prompt,
      answer: ticket.answer?.text ?? '',
      calls: calls.filter(({ parent_id }) => parent_id === ticket.id),
    }))
    .filter((run) => run.calls.length > 0);
  if (!isMcp && (target.sandbox || !calls.some(({ tap }) => tap.frame))) return learn(runs);

  // Only a second request shows whether the application pastes earlier ones into the user's turn, or keeps a list of tools.
  const { ticket } = await send({ id: 'control/tap-repeat', prompt: runs[0]!.prompt });
  if (!ticket.answer) return halt(`The application did not answer a task a second time: ${whyUnanswered(ticket)}`);
  return learn(runs, await readCalls([ticket.id]));
}
