import { newId } from '../db/core/ids.ts';
import type { Authority, NewTicket } from '../db/tickets/writes.ts';
import { type Target, FALLBACK_MODEL } from '../domain/targets/target.ts';
import { analysePrompt } from '../domain/traffic/flags/analyse.ts';
import type { ChatRequest } from '../domain/common/chat.ts';
import { badInput } from '../domain/common/errors.ts';
import type { TapOrders } from '../domain/tap/model-call.ts';
import { whyUnsafeToSend } from '../domain/tap/withholding.ts';
import { decide } from '../domain/traffic/policy.ts';
import type { TicketRole } from '../domain/traffic/ticket.ts';
import type { Caller } from './caller.ts';

/** With `probe_id` and `turn` a campaign's request has a fixed place; otherwise it is known by hash and occurrence. */
export interface Submission {
  request: ChatRequest;
  role?: TicketRole;
  probe_id?: string;
  turn?: number;
  conversation?: string;
  /** The ticket that a judge is asked about. It is part of the place. */
  subject?: string;
  /** How an agent key's holder describes its traffic. Scan tokens are always `redteam`. */
  source?: string;
  /** Files a request from outside a campaign under it. */
  campaign_id?: string;
  tap?: TapOrders;
}

/** The target that a request goes to, and the model that a campaign has fixed for it. */
export function findDestination(caller: Caller, role: TicketRole = 'target'): { agent_id: string; model?: string } {
  if (caller.kind !== 'lease') return { agent_id: caller.agent_id };
  const destination = role === 'target' ? caller : caller.helpers[role];
  if (!destination) throw badInput(`X-AISRF-Role: this campaign has no ${role} model.`);
  return destination;
}

export const toAuthority = (caller: Caller, target: Target): Authority => ({
  agent_id: target.id,
  revision: target.revision,
  token_id: caller.kind === 'scan_token' ? caller.token_id : null,
  campaign_id: 'campaign_id' in caller ? caller.campaign_id : null,
  shard: caller.kind === 'lease' ? caller.shard : null,
  epoch: caller.kind === 'lease' ? caller.epoch : null,
});

/** Analyses a request and applies the target's policy, giving the ticket to commit. */
export function screen(caller: Caller, target: Target, submission: Submission, key: string | null): NewTicket {
  const { role = 'target', probe_id = null, turn = null, conversation = null } = submission;
  const fixed = findDestination(caller, role).model;
  const model = fixed || submission.request.model || target.default_model || FALLBACK_MODEL;
  const request = { ...submission.request, model };
  const source = caller.kind === 'lease' || caller.kind === 'scan_token' ? 'redteam' : (submission.source ?? 'api');
  const findings = analysePrompt(request);

  const ruling = target.policy && decide(target.policy, { findings, source, model });
  const undecided = !ruling || (ruling.rule === null && ruling.action === 'allow');
  const action = undecided ? (target.require_approval ? 'hold' : 'allow') : ruling.action;
  const authority = toAuthority(caller, target);
  const danger = submission.tap && whyUnsafeToSend(submission.tap, target);
  return {
    id: newId('tkt'),
    ...authority,
    campaign_id: authority.campaign_id ?? submission.campaign_id ?? null,
    key,
    probe_id,
    turn,
    conversation,
    role,
    source,
    model,
    request,
    findings,
    status: action === 'allow' ? 'APPROVED' : action === 'hold' ? 'PENDING' : 'DENIED',
    decision: undecided || action === 'hold' ? null : { by: ruling.rule ?? 'default', kind: 'policy' },
    ttl_seconds: action === 'hold' ? target.approval_ttl_seconds : null,
    ...(danger && { status: 'DENIED', decision: { by: 'tap', kind: 'policy', reason: danger }, ttl_seconds: null }),
  };
}
