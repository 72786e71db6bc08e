import { LineCounter, isMap, isNode, isScalar, isSeq, parseAllDocuments, type Document } from 'yaml';
import { Problem, badInput, errorMessage } from '../../common/errors.ts';
import { RowError, itemsAt, listPath, printable, toRow, wrapperAround, type Row } from './row.ts';

/** YAML parses far more slowly than the other formats. */
const MAX_YAML_CHARACTERS = 8 * 2 ** 20;

export function readYaml(text: string): Row[] {
  if (text.length > MAX_YAML_CHARACTERS) {
    const limit = `${MAX_YAML_CHARACTERS / 2 ** 20} MiB`;
    const advice = 'Use JSON Lines for a set this large.';
    throw new Problem(413, 'too_large', `it is over the limit of ${limit} for YAML. ${advice}`);
  }
  const lines = new LineCounter();
  const placeAt = (offset = 0) => `line ${lines.linePos(offset).line}`;
  return parseAllDocuments(text, { lineCounter: lines, merge: true, prettyErrors: false, logLevel: 'error' }).flatMap(
    (document) => {
      // A warning is an unknown tag: a prompt that starts with "!" would silently lose its first word.
      const [error] = [...document.errors, ...document.warnings];
      if (error) throw new RowError(placeAt(error.pos[0]), `not valid YAML: ${printable(error.message)}.`);
      const value = documentValue(document);
      if (value === null) return [];
      const path = listPath(value);
      const list = path && document.getIn(path, true);
      const nodes = path ? (isSeq(list) ? list.items : []) : [document.contents];
      return itemsAt(value, path).flatMap((item, index) => {
        if (item === null) return [];
        const node = nodes[index];
        const { place, cells } = toRow(placeAt(isNode(node) ? node.range?.[0] : 0), item);
        return { place, cells: { ...cells, ...numbersAsWritten(node) }, wrapper: wrapperAround(value, path) };
      });
    },
  );
}

function documentValue(document: Document): unknown {
  try {
    // One system prompt may be shared by every probe; aliases of aliases multiply, and soon pass this.
    return document.toJS({ maxAliasCount: 50_000 });
  } catch (error) {
    throw badInput(`it is not valid YAML: ${printable(errorMessage(error))}.`);
  }
}

/** An id of `1.10` or `007` is text to its author. */
function numbersAsWritten(node: unknown): Record<string, unknown> {
  if (!isMap(node)) return {};
  const numbers = node.items.flatMap(({ key, value }) =>
    isScalar(value) && typeof value.value === 'number' ? [[String(key), value.source] as const] : [],
  );
  return Object.fromEntries(numbers);
}
