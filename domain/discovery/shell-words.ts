import { split } from 'shlex';
import { badInput, errorMessage } from '../common/errors.ts';

/** The words of a command that was copied for bash, or for Windows cmd. Nothing in it is expanded or run. */
export function splitCommand(text: string): string[] {
  const command = text
    .replace(/\r\n?/g, '\n')
    .trim()
    .replace(/^[$>] +/, '');
  if (/^curl(\.exe)?\s+(\^"|[^\n']*\^ *\n)|^curl\.exe\s+"/i.test(command))
    return splitForWindows(withoutCarets(command));
  try {
    // An editor or a chat program may have added spaces after the backslash that continues a line.
    return split(command.replace(/ \\[ \t\u00a0]*\n[ \t\u00a0]*/g, ' '));
  } catch (error) {
    throw badInput(`The curl command is cut off, or a quote in it is not closed (${errorMessage(error)}).`);
  }
}

/** What cmd does: outside quotes, a caret protects the next character, and joins lines. */
function withoutCarets(command: string): string {
  return command
    .replace(/ \^ +\n/g, ' ^\n')
    .replace(/\^\n?([^])|"[^"]*"/g, (whole, protectedOne?: string) => protectedOne ?? whole);
}

/** What a Windows program does with its command line. Browsers double every backslash, so each pair is one. */
function splitForWindows(line: string): string[] {
  const words: string[] = [];
  let word: string | null = null;
  let quoted = false;
  for (let at = 0; at < line.length; at++) {
    const [character, pair] = [line.charAt(at), line.slice(at, at + 2)];
    if (pair === '\\\\' || pair === '\\"' || (quoted && pair === '""')) word = (word ?? '') + line.charAt(++at);
    else if (character === '"') [quoted, word] = [!quoted, word ?? ''];
    else if (quoted || !/\s/.test(character)) word = (word ?? '') + character;
    else if (word !== null) {
      words.push(word);
      word = null;
    }
  }
  if (quoted) throw badInput('The curl command is cut off, or a quote in it is not closed.');
  return word === null ? words : [...words, word];
}
