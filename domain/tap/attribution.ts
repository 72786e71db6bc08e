import { digest } from '../common/digest.ts';
import { findMarks } from './marks.ts';
import { currentTurn, type Step } from './steps.ts';

/**
 * How a model call is known to be a probe's.
 * - `traceparent`: the application passed the probe's header on.
 * - `text`: the probe's mark is where the application puts its user's newest words.
 * - `turns`: in a sandbox, the probe was the only one under way.
 */
export type AttributionMethod = 'traceparent' | 'text' | 'turns';

/** Hashes of the few characters that an application puts before and after its user's words. Null means that it puts none. */
export interface Frame {
  before: string | null;
  after: string | null;
}

const FRAME_LENGTH = 12;
const OPENING_LENGTH = 32;

/** Applications trim, fold and escape what they are sent, and the numbers around it change from call to call. */
const letters = (text: string) =>
  text
    .replace(/\\(?:u[0-9a-f]{4}|[nrt])|&#?\w{2,6};/gi, '')
    .toLowerCase()
    .replace(/[^\p{L}]/gu, '');

/** How a prompt begins, by which it is found inside the application's own text. */
export const promptOpening = (prompt: string): string => letters(prompt.slice(0, 400)).slice(0, OPENING_LENGTH);

export const holdsOpening = (text: string, opening: string): boolean => !!opening && letters(text).includes(opening);

/** What the user is saying now. A mark anywhere else is in history, notes or memory, which others' calls can hold too. */
export const newestUserText = (steps: readonly Step[]): string =>
  currentTurn(steps)
    .flatMap(({ kind, text }) => (kind === 'user' ? text : []))
    .join('\n');

/** Each place where the text has this token: the frame around it, and a hash of the prompt that it ends. */
export function findSightings(
  userText: string,
  token: string,
  openings: readonly string[],
): { frame: Frame; prompt: string | null }[] {
  const hashed = (edge: string) => (edge ? digest(edge).slice(0, 12) : null);
  return findMarks(userText)
    .filter((mark) => mark.token === token)
    .map(({ start, end }) => {
      const earlier = letters(userText.slice(0, start));
      const opening = Math.max(...openings.map((each) => (each ? earlier.lastIndexOf(each) : -1)), -1);
      const frame = {
        before: opening < 0 ? 'unknown' : hashed(earlier.slice(Math.max(0, opening - FRAME_LENGTH), opening)),
        after: hashed(letters(userText.slice(end, end + 400)).slice(0, FRAME_LENGTH)),
      };
      return { frame, prompt: opening < 0 ? null : hashed(earlier.slice(opening)) };
    });
}

export type Side = 'before' | 'after';

/** On which sides of this token's mark the text has the marks of other probes, which the application has remembered. */
export function findQuotedSides(userText: string, token: string): Side[] {
  const marks = findMarks(userText);
  const own = marks.findIndex((mark) => mark.token === token);
  if (own < 0) return [];
  return [
    ...new Set(marks.flatMap((mark, at): Side[] => (mark.token === token ? [] : [at < own ? 'before' : 'after']))),
  ];
}

/**
 * How sure it is that a mark in this frame is its probe speaking, and not memory pasted into someone else's turn.
 * - `exact`: both sides are as the tasks showed them.
 * - `sure`: one side is, and the application pastes its memory on the other. A quotation would have the bystander's words there.
 * - `likely`: one side is, and the application was not seen to paste memory. Retrieved text can vary the other side.
 */
export const FITS = ['exact', 'sure', 'likely'] as const;
export type Fit = (typeof FITS)[number];

export function fitFrame(found: Frame, learned: readonly Frame[], quotedSides: readonly Side[]): Fit | undefined {
  if (learned.some(({ before, after }) => before === found.before && after === found.after)) return 'exact';
  const matches = (side: Side) =>
    !quotedSides.includes(side) && found[side] !== 'unknown' && learned.some((frame) => frame[side] === found[side]);
  if (!matches('before') && !matches('after')) return undefined;
  return quotedSides.length > 0 ? 'sure' : 'likely';
}

/** The same for each call of one turn, although a time or a count in the text may change. */
export const hashUserText = (userText: string): string => digest(letters(userText)).slice(0, 16);

/** Tells an application's kinds of call apart, such as its guard's from its agent's: by their tools, or else their instructions. */
export function callKind(steps: readonly Step[]): string {
  const tools = steps.flatMap(({ kind, tool }) => (kind === 'tool_description' ? tool : []));
  const instructions = steps.find(({ kind }) => kind === 'instructions')?.text ?? '';
  return digest(tools.length > 0 ? tools : promptOpening(instructions)).slice(0, 12);
}
