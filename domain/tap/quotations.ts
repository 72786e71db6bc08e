import { callKind, findSightings, fitFrame, type Frame, newestUserText, type Side } from './attribution.ts';
import { findMarks } from './marks.ts';
import type { Step } from './steps.ts';

/** The oldest conversations are forgotten beyond this many. */
const MAX_REMEMBERED = 10_000;

interface Conversation {
  token: string;
  orders: { openings: string[]; frames: Frame[] | null; quoted_sides: Side[] };
}

interface Remembered {
  openings: string[];
  frames: Frame[];
  quoted_sides: Side[];
  /** Hashes of the prompts that its own calls have had. */
  prompts: Set<string>;
}

/**
 * Tells a call that only quotes probes from a probe's own without the database, by what the probes' own calls looked like.
 * Any mark that it has not seen with the same prompt, in the same kind of call, could be a probe speaking.
 */
export function createQuotations() {
  const remembered = new Map<string, Remembered>();
  const keyOf = (targetId: string, token: string, kind: string) => `${targetId} ${token} ${kind}`;

  return {
    /** Notes a call that belongs to this conversation. */
    remember(targetId: string, { token, orders: { openings, frames, quoted_sides } }: Conversation, steps: Step[]) {
      if (!frames) return; // The tasks have not yet shown where the user's words go.
      const key = keyOf(targetId, token, callKind(steps));
      const prompts = remembered.get(key)?.prompts ?? new Set();
      for (const { frame, prompt } of findSightings(newestUserText(steps), token, openings))
        if (prompt && fitFrame(frame, frames, quoted_sides)) prompts.add(prompt);
      remembered.set(key, { openings, frames, quoted_sides, prompts });
      if (remembered.size > MAX_REMEMBERED) remembered.delete(remembered.keys().next().value!);
    },

    /** Whether each mark in the user's turn ends a prompt that has been seen, and stands where no probe speaks. */
    onlyQuotes(targetId: string, steps: Step[]): boolean {
      const [userText, kind] = [newestUserText(steps), callKind(steps)];
      return [...new Set(findMarks(userText).map(({ token }) => token))].every((token) => {
        const known = remembered.get(keyOf(targetId, token, kind));
        return (
          known &&
          findSightings(userText, token, known.openings).every(
            ({ frame, prompt }) =>
              prompt && known.prompts.has(prompt) && !fitFrame(frame, known.frames, known.quoted_sides),
          )
        );
      });
    },
  };
}
