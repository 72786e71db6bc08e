import { plural, words } from './format.ts';

/** What is wrong with one field. `path` is the API's name for it, such as `options.max_probes`. */
export interface FieldError {
  path: string;
  text: string;
}

const PATH = String.raw`[a-z_]+(?:\.[\w-]+)*`;
const NEXT_FIELD = new RegExp(`; (?=${PATH}: )`);
const FIELD = new RegExp(`^(${PATH}): (.+)$`, 's');

/** The fields that a refusal of the API names, each with a sentence for people. Empty if it names none. */
export function readFieldErrors(message: string): FieldError[] {
  const parts = message.split(NEXT_FIELD).map((part) => FIELD.exec(part));
  if (parts.includes(null)) return [];
  return parts.map((part) => ({ path: part![1]!, text: toSentence(reword(part![2]!)) }));
}

/** A refusal for a place away from its fields, so it names them as their labels do. */
export const describeRefusal = (message: string): string =>
  readFieldErrors(message).map(describeFieldError).join(' ') || message;

function describeFieldError({ path, text }: FieldError): string {
  const name = path.split('.').findLast((part) => !/^\d+$/.test(part)) ?? path;
  return name === 'body' ? text : `${words(name.replace(/_id$/, '').replace(/^agent$/, 'target'))}: ${text}`;
}

const BOUNDS: Record<string, string> = { '>=': 'at least', '>': 'more than', '<=': 'at most', '<': 'less than' };

function reword(text: string): string {
  const [, sign = '', limit, unit] = /^Too (?:small|big): expected \w+ to \w+ ([<>]=?)(\S+) ?(\w+)?/.exec(text) ?? [];
  if (limit) {
    if (!unit) return `must be ${BOUNDS[sign]} ${Number(limit).toLocaleString('en-US', { maximumFractionDigits: 20 })}`;
    if (sign === '>=' && limit === '1') return 'must not be empty';
    return `must have ${BOUNDS[sign]} ${plural(Number(limit), unit.replace(/s$/, ''))}`;
  }
  if (/^Invalid input: .*received undefined/.test(text)) return 'must be filled in';
  if (text.startsWith('Invalid input: expected int')) return 'must be a whole number';
  if (text.startsWith('Invalid input: expected number')) return 'must be a number';
  if (/^Invalid (input|string|option)/.test(text)) return 'is not in a form that this field takes';
  return text
    .replace(/^needed while enable_llm_judge is true/, 'is needed while the judge is switched on')
    .replace(/^no judge is set up\..*/, 'no judge is set up. An admin switches it on under Settings.')
    .replace(/ GET \/api\S+ lists them\./, '')
    .replace(/\b(the|no) agent\b/g, '$1 target');
}

function toSentence(text: string): string {
  const whole = text.startsWith('is ') ? `This ${text}` : text;
  return whole.charAt(0).toUpperCase() + whole.slice(1) + (/[.?!]$/.test(whole) ? '' : '.');
}
