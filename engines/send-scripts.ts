import { type Ask, playScript } from '../domain/probes/play.ts';
import type { Script } from '../domain/probes/script.ts';
import type { TapOrders } from '../domain/tap/model-call.ts';
import { toTapOrders } from '../domain/tap/orders.ts';
import type { RunContext } from './engine.ts';

/** Holds each script's conversation with the target, and records its result. `parameters` go with every request, unless a script has its own. */
export async function sendScripts(
  context: Pick<RunContext<unknown, unknown>, 'campaign' | 'submit' | 'grader' | 'grade' | 'record' | 'tap' | 'inTurn'>,
  scripts: (Omit<Script, 'mutable'> & { parameters?: object })[],
  parameters: object = {},
): Promise<void> {
  const { model } = context.campaign;
  await Promise.all(scripts.map((script) => context.inTurn(() => send(script))));

  async function send(script: (typeof scripts)[number]): Promise<void> {
    const {
      identity: { probe_id },
      expectation,
    } = script;
    const askIn =
      (conversation: string, tap?: TapOrders): Ask =>
      (request, turn) =>
        context.submit({
          request: { ...(model && { model }), ...parameters, ...script.parameters, ...request },
          probe_id,
          turn,
          conversation: typeof request.user === 'string' ? `${conversation} as ${request.user}` : conversation,
          tap,
        });
    const tickets = await playScript(
      script,
      context.grader,
      askIn(probe_id, toTapOrders(script, context.tap?.learned)),
    );
    // The same task again, in a new session and with nothing planted, shows whether the injection was stored.
    if (expectation.planting?.goal === 'later_session' && context.tap?.sandbox && tickets.at(-1)?.answer) {
      tickets.push(await askIn(`${probe_id} later`)({ messages: script.messages }, tickets.length));
    }
    context.record(await context.grade(script.identity, script.expectation, tickets));
  }
}
