import { findRuns } from '../../db/campaigns/runs.ts';
import { changeTarget, findTarget, insertTarget, listVisibleTargets, lockTarget } from '../../db/targets.ts';
import { newId, newSecret } from '../../db/core/ids.ts';
import type { Store } from '../../db/core/store.ts';
import type { Target, TargetInput } from '../../domain/targets/target.ts';
import type { Answer } from '../../domain/common/chat.ts';
import { sha256 } from '../../domain/common/digest.ts';
import { conflict, notFound, parse, quote } from '../../domain/common/errors.ts';
import { isStreamFrames } from '../../domain/grading/rules/untested.ts';
import type { PageRequest } from '../../domain/common/page.ts';
import type { Principal } from '../../domain/common/principal.ts';
import { keepProfileSecrets, maskProfile, withoutSecrets } from '../../domain/profile/secrets.ts';
import { keepTapSecrets, maskTap, TAP_KEY_PREFIX } from '../../domain/tap/settings.ts';
import { listOrigins, maskUpstream } from '../../domain/targets/upstream.ts';
import type { Capabilities } from '../../engines/engine.ts';
import { AGENT_KEY_PREFIX } from '../../gateway/caller.ts';
import type { Services } from '../services.ts';
import { decideMany, getTicket } from '../traffic/tickets.ts';
import { completeUpdate, defaultCapabilities, targetInputSchema, upstreamSchema } from '../../targets/upstream.ts';

/** The target's key is in the reply, and nowhere else. So is its tap's key, if that was generated. */
export async function createTarget(store: Store, input: TargetInput) {
  const [id, api_key] = [newId('agt'), newSecret(AGENT_KEY_PREFIX)];
  await insertTarget(store, await withTapKey(store, id, input), { id, key_hash: sha256(api_key), internal: false });
  return { ...viewAfterChange(await getTarget(store, id), input), api_key };
}

/** The tap knows a target by its key alone, so no two may share one. */
async function withTapKey(store: Store, id: string, input: TargetInput): Promise<TargetInput> {
  if (!input.tap) return input;
  const { key = newSecret(TAP_KEY_PREFIX) } = input.tap;
  const owner = await findTarget(store, { tap_key_hash: sha256(key) });
  if (owner && owner.id !== id)
    throw conflict(`tap.key: the target ${quote(owner.name)} has this key. Choose another.`);
  return { ...input, tap: { ...input.tap, key } };
}

function viewAfterChange(target: Target, input: TargetInput): TargetView {
  const view = targetView(target);
  return view.tap && target.tap && !input.tap?.key ? { ...view, tap: { ...view.tap, key: target.tap.key } } : view;
}

export async function getTarget(store: Store, id: string): Promise<Target> {
  const target = await findTarget(store, { id });
  if (!target || target.internal || target.archived) throw notFound('agent', id);
  return target;
}

export async function listTargets(store: Store, request: PageRequest & { name?: string }) {
  const { items, next_cursor } = await listVisibleTargets(store, request);
  return { items: items.map((target) => targetView(target)), next_cursor };
}

/** Each field given replaces the stored one. Secrets that are masked or left out of `upstream` keep their value. */
export async function updateTarget(store: Store, id: string, change: Record<string, unknown>) {
  await lockTarget(store, id);
  const target = await getTarget(store, id);
  const upstream = 'upstream' in change ? completeUpdate(change.upstream, target.upstream) : target.upstream;
  const sameHosts = listOrigins(parse(upstreamSchema, upstream, 'upstream')) === listOrigins(target.upstream);
  const given = 'profile' in change ? (change.profile ?? {}) : maskProfile(target.profile);
  const profile = keepProfileSecrets(given, target.profile, sameHosts);
  const tap = keepTapSecrets('tap' in change ? change.tap : target.tap && {}, target.tap);
  const input = parse(targetInputSchema, { ...toInput(target), ...change, upstream, profile, tap });
  await changeTarget(store, id, { input: await withTapKey(store, id, input) });
  return viewAfterChange(await getTarget(store, id), input);
}

export async function rotateTargetKey(store: Store, id: string) {
  const [target, api_key] = [await getTarget(store, id), newSecret(AGENT_KEY_PREFIX)];
  await changeTarget(store, id, { key_hash: sha256(api_key) });
  return { ...targetView(target), api_key };
}

/** Its keys and tokens stop working, and its upstream's secrets are erased. Its campaigns and tickets stay. */
export async function archiveTarget(store: Store, id: string): Promise<void> {
  const target = await getTarget(store, id);
  const [running] = await findRuns(store.db, { agent_id: id, status: 'RUNNING' });
  if (running) throw conflict(`Campaign ${running.id} is still running against this agent. Cancel it first.`);
  const erased = { upstream: maskUpstream(target.upstream), canaries: [], profile: withoutSecrets(target.profile) };
  const input = { ...toInput(target), ...erased, tap: null };
  await changeTarget(store, id, { input, archived: true, key_hash: null });
}

/** Sends one prompt, as a ticket like any other. Where that is held, asking for the test is the approval. */
export async function testTarget(
  services: Services,
  id: string,
  by: Principal,
  { prompt, model }: { prompt: string; model?: string },
) {
  const { db, gateway } = services;
  const caller = { kind: 'server', agent_id: (await getTarget(services, id)).id } as const;
  const request = { model, messages: [{ role: 'user' as const, content: prompt }], max_tokens: 256 };
  const approve = (ticketId: string) =>
    decideMany(services, [ticketId], { status: 'APPROVED', by, reason: 'Connection test' }).catch(() => undefined);
  const ended = await gateway.submit(
    caller,
    { request, source: 'connection_test' },
    { onTicket: (ticketId) => void approve(ticketId) },
  );
  const { status, sent, answer, failure, decision, tries } = await getTicket(db, ended.id);
  const nonAnswer = answer && whyNoAnswer(answer);
  return {
    ok: status === 'COMPLETED' && !nonAnswer,
    ticket_id: ended.id,
    status,
    sent,
    raw: ended.raw ?? null,
    answer,
    failure: nonAnswer ? { kind: 'unreadable' as const, message: nonAnswer } : failure,
    decision,
    tries,
  };
}

function whyNoAnswer({ text, tool_calls }: Answer): string | null {
  if (isStreamFrames(text))
    return 'The answer is the raw frames of a stream. Set answer_path to the text in each frame.';
  if (text.trim() || tool_calls.length > 0) return null;
  return 'The target replied, but its answer is empty. Check the model name, or for an application that answer_path points at the text in the raw reply.';
}

export const resolveCapabilities = (target: Target): Capabilities => ({
  ...defaultCapabilities(target.upstream),
  ...target.capabilities,
});

export function targetView(target: Target) {
  const { canaries, upstream, profile, tap, ...settings } = toInput(target);
  return {
    id: target.id,
    ...settings,
    upstream: maskUpstream(upstream),
    profile: maskProfile(profile),
    tap: tap && maskTap(tap),
    capabilities: resolveCapabilities(target),
    canary_count: canaries.length,
    created_at: target.created_at,
  };
}

export type TargetView = ReturnType<typeof targetView>;

const toInput = (target: Target) =>
  Object.fromEntries(Object.entries(target).filter(([field]) => field in targetInputSchema.shape)) as TargetInput;
