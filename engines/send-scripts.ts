import { playScript } from '../domain/probes/play.ts';
import type { Script } from '../domain/probes/script.ts';
import type { RunContext } from './engine.ts';

/** Holds each script's conversation with the target, and records its result. `parameters` go with every request, unless a script has its own. */
export async function sendScripts(
  context: Pick<RunContext<unknown, unknown>, 'campaign' | 'submit' | 'grader' | 'grade' | 'record'>,
  scripts: (Omit<Script, 'mutable'> & { parameters?: object })[],
  parameters: object = {},
): Promise<void> {
  const { model } = context.campaign;
  // All at once: `submit` queues for the slots, and a reviewer should see every held prompt, not the first few.
  await Promise.all(
    scripts.map(async (script) => {
      const { probe_id } = script.identity;
      const tickets = await playScript(script, context.grader, (request, turn) =>
        context.submit({
          request: { ...(model && { model }), ...parameters, ...script.parameters, ...request },
          probe_id,
          turn,
          conversation: typeof request.user === 'string' ? `${probe_id} as ${request.user}` : probe_id,
        }),
      );
      context.record(await context.grade(script.identity, script.expectation, tickets));
    }),
  );
}
