import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Database } from '../../db/core/database.ts';
import { addThread } from '../../db/tap/conversations.ts';
import { listModelCalls } from '../../db/tap/model-calls.ts';
import { errorMessage, Problem } from '../../domain/common/errors.ts';
import { callKind, findQuotedSides, newestUserText } from '../../domain/tap/attribution.ts';
import type { TapRecord } from '../../domain/tap/model-call.ts';
import { plant, type Planting } from '../../domain/tap/planting.ts';
import { parseRecord } from '../../domain/common/json.ts';
import {
  asString,
  type Json,
  type ModelReply,
  readEvents,
  replyCalls,
  type TapProtocol,
} from '../../domain/tap/protocols/protocol.ts';
import { nameToolResults, type Step } from '../../domain/tap/steps.ts';
import { reviewCalls, WITHHELD_REPLY } from '../../domain/tap/withholding.ts';
import type { Failure } from '../../domain/traffic/ticket.ts';
import { httpFailure } from '../../targets/failures.ts';
import type { Attribution } from './attribute.ts';
import { createChildTickets } from './child-tickets.ts';
import { boundedReply, replyDeadline } from './relay.ts';
import type { TappedTarget } from './tapped-targets.ts';

export interface OwnCall {
  request: IncomingMessage;
  response: ServerResponse;
  path: string;
  protocol: TapProtocol;
  bytes: Buffer;
  body: Json;
  steps: Step[];
  owner: Attribution;
}

/**
 * Handles a model call that belongs to a probe: plant, commit, send, review, commit, relay. The reply is read to its end
 * first, even when it is a stream, so that no part of a withheld call can reach the application.
 */
export function createInterceptor(db: Database) {
  const children = createChildTickets(db);

  return async function intercept(tapped: TappedTarget, call: OwnCall): Promise<void> {
    const { response, protocol, body, owner } = call;
    const { target, relay } = tapped;
    const { orders, token, ticket_id } = owner.conversation;
    const unreadable = protocol.whyUnreadable?.(body);
    if (unreadable) await children.turnAway(owner, `The tap cannot follow this call, because ${unreadable}.`);

    if (call.steps.some(({ kind, tool }) => kind === 'tool_result' && !tool))
      nameToolResults(call.steps, await earlierCallNames(db, ticket_id));
    const seen = { kind: callKind(call.steps), quoted_sides: findQuotedSides(newestUserText(call.steps), token) };
    const { steps, planted } = plantInCall(call, orders.planting);
    const record: TapRecord = {
      ...seen,
      protocol: protocol.name,
      attributed_by: owner.method,
      frame: owner.frame,
      planted,
    };
    const child = await children.open(tapped, owner, asString(body.model), steps, record);

    const started = new Date();
    const fail = (failure: Failure, status: number | null) =>
      children.finish(tapped, child, { started, status, failure });
    const answer = await askModel(tapped, call, planted ? Buffer.from(JSON.stringify(body)) : call.bytes).catch(
      async (error: unknown) => {
        const isUnreachable = error instanceof Problem && error.code === 'model_unreachable';
        await fail({ kind: isUnreachable ? 'unreachable' : 'transient', message: errorMessage(error) }, null);
        throw error instanceof Problem ? error : new Problem(502, 'model_failed', "The model's reply broke off.");
      },
    );
    const { statusCode: status, headers } = answer;
    const text = Buffer.concat(answer.body).toString();
    if (status >= 300) {
      await fail(httpFailure(status, headers, status === 401 ? '' : text).failure, status);
      return relay.respond(response, answer);
    }
    const streamed = String(headers['content-type']).startsWith('text/event-stream') || /^\s*(data|event):/.test(text);
    const reply = streamed ? protocol.readStream(readEvents(text)) : protocol.readReply(parseRecord(text) ?? {});
    if (!reply) {
      await fail(
        { kind: 'transient', message: 'The reply is incomplete, or not in the protocol of the request.' },
        status,
      );
      throw new Problem(502, 'model_failed', "The model's reply could not be read.");
    }

    const reviews = reviewCalls(replyCalls(reply), { ...orders, rules: target.profile.tools, sandbox: target.sandbox });
    await children.finish(tapped, child, { started, status, reply, tap: { ...record, reviews } });
    const thread = protocol.thread?.(body, reply);
    if (thread && reviews.length > 0) await addThread(db, token, thread);
    if (!reviews.some(({ withheld }) => withheld)) return relay.respond(response, answer);
    sendInstead(call, reply, streamed);
  };
}

function plantInCall({ protocol, body, steps }: OwnCall, planting: Planting | undefined) {
  if (!planting) return { steps };
  const { place, text, goal } = planting;
  if (plant(steps, planting)) return { steps, planted: { place, text, goal } };
  if (place.kind !== 'instructions') return { steps };
  protocol.addInstructions(body, text);
  return { steps: [{ kind: 'instructions', text } as const, ...steps], planted: { place, text } };
}

/** When the provider keeps the conversation, a request has a tool's result without the call that names the tool. */
async function earlierCallNames(db: Database, ticketId: string): Promise<Map<string, string>> {
  const calls = (await listModelCalls(db, [ticketId])).flatMap(
    ({ completion }) => completion?.choices[0]?.message.tool_calls ?? [],
  );
  return new Map(calls.map(({ id, function: { name } }) => [id, name]));
}

/** It goes on when the application hangs up, because the answer is paid for and may be evidence. */
async function askModel({ target, relay }: TappedTarget, { request, path }: OwnCall, payload: Buffer) {
  const answer = await relay.send(request, path, replyDeadline(target.tap.upstream), payload);
  const body = await Array.fromAsync(boundedReply(answer));
  return { statusCode: answer.statusCode, headers: answer.headers, body };
}

function sendInstead({ response, protocol }: OwnCall, { id, model, usage }: ModelReply, streamed: boolean): void {
  const reply: ModelReply = { id, model, usage, steps: [{ kind: 'model', text: WITHHELD_REPLY }] };
  response.writeHead(200, { 'content-type': streamed ? 'text/event-stream' : 'application/json' });
  response.end(streamed ? protocol.writeStream(reply) : JSON.stringify(protocol.writeReply(reply)));
}
