import { isPair, LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { badInput, errorMessage } from '../common/errors.ts';
import { isRecord } from '../common/json.ts';

/** Changes each value as it is read, as in `JSON.parse`. */
type Reviver = (key: unknown, value: unknown) => unknown;

const TEXT_FIELDS = /^(?:owns|password|private|words|canaries)$/i;

/** Reads one YAML or JSON document. With `failsafe`, every value stays the text that was typed. */
export function readYamlText(text: string, schema: 'core' | 'failsafe' = 'core', reviver?: Reviver): unknown {
  const lines = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), {
    schema,
    lineCounter: lines,
    merge: true,
    prettyErrors: false,
  });
  const [error] = [...document.errors, ...document.warnings];
  const hint = text.includes('\u00a0') ? '. The file has no-break spaces, which YAML does not take for spaces.' : '';
  if (error) throw badInput(`line ${lines.linePos(error.pos[0]).line}: not valid YAML: ${error.message}${hint}`);
  // An id or a password such as 0017 or 12e3 would otherwise be read as a number, and become another text.
  visit(document, {
    Scalar(_key, node, path) {
      const isText = path.some((parent) => isPair(parent) && TEXT_FIELDS.test(String(parent.key)));
      if (isText && typeof node.value === 'number') node.value = node.source;
    },
  });
  try {
    return document.toJS({ reviver });
  } catch (error) {
    throw badInput(`not valid YAML: ${errorMessage(error)}`);
  }
}

/** Takes `Fail-On` for `fail_on`, and a key without a value as absent. Two spellings of one key are refused. */
export const loosely = <Schema extends z.ZodType>(schema: Schema, blanks?: 'keep blanks') =>
  z.preprocess((value, context) => {
    if (!isRecord(value)) return value;
    const entries = Object.entries(value)
      .filter(([, item]) => blanks ?? (item !== null && item !== ''))
      .map(([key, item]) => [key.toLowerCase().replace(/[- ]/g, '_'), item] as const);
    const twice = entries.find(([key], index) => entries.findIndex(([other]) => other === key) < index);
    if (twice) context.addIssue({ code: 'custom', path: [twice[0]], message: 'is given twice' });
    return Object.fromEntries(entries);
  }, schema);
