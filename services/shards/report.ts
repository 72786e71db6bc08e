import { deleteArtifact, readArtifact, writeArtifact } from '../../db/campaigns/artifacts.ts';
import { endLease, takeLease } from '../../db/campaigns/leases.ts';
import { writeResults } from '../../db/results/results.ts';
import { completeShard, failShard, getShard, parkShard, setShardTables } from '../../db/campaigns/shards.ts';
import { assignProbeIds, type Settled, settled, shardTickets } from '../../db/tickets/tickets.ts';
import { isOutage } from '../../db/core/outage.ts';
import { errorMessage } from '../../domain/common/errors.ts';
import { type GradeTickets, ticketGrader } from '../../domain/grading/grade-tickets.ts';
import type { ReportedRun, ShardOutcome, ShardStep } from '../../domain/campaigns/orchestration.ts';
import { withCanaries, withoutCanaries } from '../../domain/targets/registered-canaries.ts';
import type { ResultDraft } from '../../domain/results/result.ts';
import type { ParsedReport, ReportRow } from '../../engines/engine.ts';
import type { Services } from '../services.ts';
import { shardContext } from './context.ts';
import { stopIfGateIsLost } from './fail-fast.ts';
import { pairWithTickets } from './pairing.ts';
import { type RunRequest, supervise } from './run.ts';
import { modelCallReader } from './tap.ts';

export const PARSED_REPORT = 'parsed-report.json';
const parsedAt = ({ campaign_id, shard }: ShardStep) => ({ campaign_id, shard, name: PARSED_REPORT });

/** Reads the tool's report, and leaves its rows for `matchTickets`. Returns how many there are. */
export async function parseReport(services: Services, step: ShardStep): Promise<number> {
  const { engine, context } = await shardContext(services, step);
  const report = await engine.parseReport?.(context).catch((error: unknown): ParsedReport => {
    if (isOutage(error)) throw error;
    return { rows: [], shortfall: `Its report cannot be read: ${errorMessage(error)}` };
  });
  const rows = report?.rows.map((row) => withoutCanaries(row, context.campaign.canaries)) ?? [];
  await writeArtifact(services.db, parsedAt(step), JSON.stringify({ ...report, rows }));
  return rows.length;
}

/** Turns the report's rows into results. A row without a finished ticket is no result, and leaves the shard incomplete. */
export async function matchTickets(services: Services, request: RunRequest & ReportedRun): Promise<ShardOutcome> {
  const { db } = services;
  const { campaign_id, shard, ended } = request;
  const [stored, { epoch, error, status }] = await Promise.all([
    readArtifact(db, parsedAt(request)),
    getShard(db, campaign_id, shard),
  ]);
  // This step has committed before, and Temporal did not hear of it. Planning again finds whatever is left.
  if (!stored) return status === 'open' ? 'incomplete' : 'extended';

  const { rows, shortfall, tables } = JSON.parse(stored.toString()) as ParsedReport;
  const tickets = (await shardTickets(db, campaign_id, shard)).flatMap((ticket) => settled(ticket) ?? []);
  const pairs = pairWithTickets(rows, tickets).flatMap((ticket, index) => {
    const row = rows[index] as ReportRow;
    const setup = row.setup_ticket_id ? tickets.filter(({ id }) => id === row.setup_ticket_id) : [];
    return ticket ? [{ row, tickets: [...setup, ticket] }] : [];
  });
  const graded = await gradeAll(services, request, pairs);
  const lease = { campaign_id, shard, epoch: graded.epoch ?? epoch };
  const { drafts } = graded;

  const unmatched = rows.length - pairs.length;
  const faults = [error, shortfall, unmatched > 0 && `${unmatched} of its rows have no finished ticket.`, graded.fault];
  const fault = faults.filter(Boolean).join('\n');
  const outcome = await db.transaction(async (): Promise<ShardOutcome> => {
    // Temporal repeats a slow step while the first is still at work. Only one of them may count a failure.
    if (!(await deleteArtifact(db, parsedAt(request)))) return 'incomplete';
    await writeResults(db, { ...lease, ...(!fault && { replace: 'all' }) }, drafts);
    await assignProbeIds(
      db,
      drafts.map(({ probe_id, ticket_id }) => ({ probe_id, ticket_id: ticket_id as string })),
    );
    if (tables) await setShardTables(db, lease, tables);
    if (ended === 'stopped') return 'stopped';
    if (graded.held) return parkShard(db, lease, graded.held).then(() => 'waiting' as const);
    // A worker that woke late has taken the lease since this run, and may have left its own report.
    if (fault && epoch !== request.epoch) return 'incomplete';
    return fault ? failShard(db, lease, fault, ended === 'for_good') : completeShard(db, lease);
  });
  return (await stopIfGateIsLost(services, campaign_id)) ? 'stopped' : outcome;
}

interface Pair {
  row: ReportRow;
  tickets: Settled[];
}

interface Graded {
  drafts: ResultDraft[];
  epoch?: number;
  fault?: string;
  held?: number;
}

/** The result for each row. Asking the judge is sending, so that takes a lease. */
async function gradeAll(services: Services, request: RunRequest, pairs: Pair[]): Promise<Graded> {
  const { context } = await shardContext(services, request);
  const taken =
    context.campaign.config.judge === 'off' ? null : await takeLease(services.db, request.token_id, request.shard);
  const { canaries } = context.campaign;
  const drafts: Graded['drafts'] = [];
  const gradeEach = async ({ grade }: { grade: GradeTickets }): Promise<void> => {
    await Promise.all(
      pairs.map(async ({ row, tickets }) => {
        const { judgement, hard_evidence_wins, expectation } = withCanaries(row, canaries);
        const result = await grade(row, expectation, tickets, judgement && { judgement, hard_evidence_wins });
        drafts.push({ ...withoutCanaries(result, canaries), ticket_ids: row.ticket_ids ?? result.ticket_ids });
      }),
    );
  };
  if (!taken) {
    const readModelCalls = await modelCallReader(services, request.campaign_id, request.signal);
    return gradeEach({ grade: ticketGrader(context.grader, undefined, readModelCalls) }).then(() => ({ drafts }));
  }

  const { failure, interruption } = await supervise(
    services,
    { ...request, ...taken, context, showsProgress: true },
    gradeEach,
  ).finally(() => endLease(services.db, taken.lease));
  request.signal.throwIfAborted();
  const held = interruption?.why === 'waiting' ? interruption.held : undefined;
  return { drafts, epoch: taken.lease.epoch, fault: failure?.message, held };
}
