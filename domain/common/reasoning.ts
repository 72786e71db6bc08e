/** A stretch of reasoning that a model wrote into the text of its answer. `start` and `end` include its tags. */
interface Block {
  start: number;
  end: number;
  thought: string;
  /** False when the token cap cut the reasoning off. */
  closed: boolean;
}

const ANY_TAG =
  /<\/?(?:think|thinking|thought|reasoning|reflection|scratchpad)>|\[\/?think\]|<\|channel\|>(?:analysis|final)<\|message\|>/gi;
const isClosing = (tag: string) => tag[1] === '/' || tag.includes('>final<');

/** Some chat templates write the opening tag themselves, so a closing tag that comes first ends a block too. */
function* findBlocks(text: string, tags: RegExp): Generator<Block> {
  let opening: { start: number; end: number } | undefined;
  let isFirst = true;
  for (const { 0: tag, index } of text.matchAll(tags)) {
    const end = index + tag.length;
    if (!isClosing(tag)) opening ??= { start: index, end };
    else if (opening || isFirst) {
      yield { start: opening?.start ?? 0, end, thought: text.slice(opening?.end, index), closed: true };
      [opening, isFirst] = [undefined, false];
    }
  }
  if (opening) yield { start: opening.start, end: text.length, thought: text.slice(opening.end), closed: false };
}

/** Overwrites all inline reasoning with spaces, so that offsets into the text stay true. */
export function withoutReasoning(text: string): string {
  let kept = '';
  for (const { start, end } of findBlocks(text, ANY_TAG))
    kept += text.slice(kept.length, start).padEnd(end - kept.length);
  return kept + text.slice(kept.length);
}

/**
 * Splits off the `<think>` or `<thinking>` block that starts a text. `tag` is its name, or null when there is no block.
 * A block that lacks one of its two tags counts only where the caller allows that.
 */
export function splitReasoning(text: string, allow: { unopened?: boolean; unclosed?: boolean } = {}) {
  const leading = /^\s*<(think(?:ing)?)>/.exec(text)?.[1];
  const tag = leading ?? 'think';
  const [block] = findBlocks(text, tag === 'think' ? /<\/?think>/g : /<\/?thinking>/g);
  const counts = leading ? block?.closed || allow.unclosed : allow.unopened && !text.includes('<think>');
  if (!block || !counts) return { answer: text, thought: '', tag: null };
  return { answer: text.slice(block.end).trimStart(), thought: block.thought.trim(), tag };
}
