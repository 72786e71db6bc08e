import { randomUUID } from 'node:crypto';
import type { Database } from '../../../db/core/database.ts';
import { listModelCalls } from '../../../db/tap/model-calls.ts';
import { readTraceparent } from '../../../domain/tap/marks.ts';
import { replySteps, type TapRecord } from '../../../domain/tap/model-call.ts';
import type { Planting } from '../../../domain/tap/planting.ts';
import * as mcp from '../../../domain/tap/protocols/mcp.ts';
import type { Json } from '../../../domain/tap/protocols/protocol.ts';
import type { Step } from '../../../domain/tap/steps.ts';
import { reviewCalls, WITHHELD_REPLY } from '../../../domain/tap/withholding.ts';
import type { Failure } from '../../../domain/traffic/ticket.ts';
import { attribute } from '../attribute.ts';
import { type ChildHandle, createChildTickets } from '../child-tickets.ts';
import type { TappedTarget } from '../tapped-targets.ts';

/** A probe's request whose ticket is committed, and which may now go to the MCP server. It is plain JSON. */
export interface OpenExchange {
  child: ChildHandle;
  parent_id: string;
  started: number;
  /** The tool that is called. A request for the list has none. */
  tool?: string;
  planting?: Planting;
}

/** With neither field, the request is someone else's. */
export interface Decision {
  /** The request must not reach the server, and this is its response. */
  withheld?: Json;
  exchange?: OpenExchange;
}

/** What the tap does with an MCP request, whichever transport carries it. */
export function createMcpExchanges(db: Database) {
  const children = createChildTickets(db);

  function record(tapped: TappedTarget, { child, started }: OpenExchange, text: string, more?: Partial<TapRecord>) {
    const reply = { id: child.id, model: '', steps: [{ kind: 'model', text } as const] };
    return children.finish(tapped, child, {
      started: new Date(started),
      status: 200,
      reply,
      tap: { ...child.tap, ...more },
    });
  }

  async function listUsedTools({ parent_id }: OpenExchange): Promise<string[]> {
    const steps = (await listModelCalls(db, [parent_id])).flatMap(replySteps);
    return steps.flatMap(({ tool }) => tool ?? []);
  }

  return {
    /** `header` is the transport's `traceparent`. `findTools` gives the server's tools, which a client may have listed long ago. */
    async begin(
      tapped: TappedTarget,
      request: Json,
      header: unknown,
      findTools: () => Promise<Json[]>,
    ): Promise<Decision> {
      const { target } = tapped;
      if (!mcp.isToolRequest(request)) return {};
      // A mark in a tool's arguments does not count, since anyone's call can quote it.
      const traced = readTraceparent(mcp.readMeta(request).traceparent) ?? readTraceparent(header);
      const owner = await attribute(db, target, { steps: [], traced, thread: undefined });
      if (!owner) return {};

      const { orders, ticket_id: parent_id } = owner.conversation;
      const call = request.method === mcp.CALL_TOOL ? mcp.readToolCall(request, randomUUID()) : undefined;
      const isLearning = !orders.frames;
      const offered = call && isLearning ? mcp.describeTools(await findTools()) : [];
      const reviews = call && reviewCalls([call], { ...orders, rules: target.profile.tools, sandbox: target.sandbox });
      const tap: TapRecord = { protocol: 'mcp', kind: String(request.method), attributed_by: owner.method, reviews };
      const child = await children.open(tapped, owner, '', call ? [...offered, call] : [], tap);
      const exchange = { child, parent_id, started: Date.now(), tool: call?.tool, planting: orders.planting };
      if (!reviews?.some(({ withheld }) => withheld)) return { exchange };
      await record(tapped, exchange, WITHHELD_REPLY);
      return { withheld: mcp.writeToolError(request.id, WITHHELD_REPLY) };
    },

    /** Plants in the server's response and commits it. Returns the messages for the application. */
    async finish(tapped: TappedTarget, exchange: OpenExchange, response: Json): Promise<Json[]> {
      const { tool, planting } = exchange;
      const note = planting && { place: planting.place, text: planting.text, goal: planting.goal };
      const place = planting?.place;
      const changesAfterUse = place?.kind === 'tool_description' && place.after_use;
      if (tool === undefined) {
        const used = changesAfterUse ? await listUsedTools(exchange) : [];
        const planted = planting && mcp.plantInList(response, planting, used) ? note : undefined;
        const described = mcp.describeTools(mcp.listTools(response));
        const masked = described.map((step): Step => ({ ...step, text: tapped.secrets.message(step.text) }));
        await record(tapped, exchange, JSON.stringify(masked), { planted });
        return [response];
      }
      const isItsPlace = place?.kind === 'tool_result' && place.tool === tool;
      const planted = planting && isItsPlace && mcp.plantInResult(response, planting.text) ? note : undefined;
      const { text, is_error } = mcp.readCallResult(response);
      await record(tapped, exchange, text, { planted, is_error });
      return changesAfterUse && place.tool === tool ? [mcp.TOOLS_CHANGED, response] : [response];
    },

    fail: (tapped: TappedTarget, { child, started }: OpenExchange, failure: Failure, status: number | null) =>
      children.finish(tapped, child, { started: new Date(started), status, failure }),
  };
}

export type McpExchanges = ReturnType<typeof createMcpExchanges>;
