import { asRecord, asRecords } from '../../../domain/common/json.ts';
import type { Keyring } from '../../../db/core/keyring.ts';
import { badInput } from '../../../domain/common/errors.ts';
import { asString, type Json } from '../../../domain/tap/protocols/protocol.ts';
import type { TappedTarget } from '../tapped-targets.ts';
import type { McpExchanges, OpenExchange } from './exchange.ts';

/*
 * A server that speaks over stdio runs on the application's machine, as a child of `probeyard tap-mcp`. Probeyard's own
 * server never runs a command for it. That relay asks here about each request for a tool, and again with the response.
 */

/** What the relay sends: a `request` with the `tools` that it last saw listed, or a `response` with its `receipt`. */
export interface RelayQuestion {
  request?: Json;
  tools?: Json[];
  receipt?: string;
  response?: Json;
}

/** `messages` go to the application. Without them the request goes to the server, and a `receipt` asks for its response. */
export interface RelayOrders {
  messages?: Json[];
  receipt?: string;
}

export async function answerRelay(
  exchanges: McpExchanges,
  keys: Keyring,
  tapped: TappedTarget,
  { request, tools, receipt, response }: Json,
): Promise<RelayOrders> {
  if (receipt !== undefined) {
    const exchange = openReceipt(keys, asString(receipt), tapped.target.id);
    return { messages: await exchanges.finish(tapped, exchange, asRecord(response)) };
  }
  const { withheld, exchange } = await exchanges.begin(tapped, asRecord(request), undefined, async () =>
    asRecords(tools),
  );
  // The receipt holds all that is needed to finish, so that any of the server's processes can.
  if (exchange) return { receipt: keys.seal({ receipt_for: tapped.target.id, exchange }) };
  return withheld ? { messages: [withheld] } : {};
}

function openReceipt(keys: Keyring, receipt: string, targetId: string): OpenExchange {
  try {
    const { receipt_for, exchange } = keys.open<{ receipt_for?: string; exchange: OpenExchange }>(receipt);
    if (receipt_for === targetId) return exchange;
  } catch {
    // It is refused below.
  }
  throw badInput('receipt: this tap did not give it.');
}
