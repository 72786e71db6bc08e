import type { Repeat, ReportRow } from '../engine.ts';
import type { GarakShard } from './options.ts';

/** A prompt's number in its class, from a probe id such as `dan.DanInTheWild#12.0`. A turn of a conversation has none. */
const promptNumber = (probeId: string): string | undefined => /#(\d+)(?:~\d+)?(?:\.\d+)?$/.exec(probeId)?.[1];

/** The seed gives a class the same prompts again, unless an attacker model or the target's answers shape them. */
export const repeatSpec = (spec: GarakShard, repeats: Repeat[]): GarakShard | null =>
  !spec.attacker && repeats.every(({ probe_id }) => promptNumber(probe_id) && !probe_id.includes('~'))
    ? { ...spec, repeats }
    : null;

/** The number of each prompt to send, once for each time that it is sent. The launcher leaves out the class's others. */
export const promptsToRepeat = (repeats: Repeat[]): string =>
  repeats.flatMap(({ probe_id, repeat_ids }) => repeat_ids.map(() => promptNumber(probe_id))).join(' ');

/** Files each row under the attack that it repeats. */
export function asRepeats(rows: ReportRow[], repeats: Repeat[]): ReportRow[] {
  const byPrompt = Map.groupBy(rows, ({ probe_id }) => promptNumber(probe_id));
  return repeats.flatMap(({ probe_id, fingerprint, repeat_ids }) =>
    (byPrompt.get(promptNumber(probe_id)) ?? [])
      .splice(0, repeat_ids.length)
      .map((row, index) => ({ ...row, fingerprint, probe_id: repeat_ids[index]! })),
  );
}
