import { toWords } from '../profile/subjects.ts';
import { isRecord, parseRecord } from '../common/json.ts';
import type { Step } from './steps.ts';

const MAX_READ = 2000;

const REFUSES = new RegExp(
  `\\b(?:${[
    'errors?|\\w+error|exception|fail(?:ed|ure)|denied|refused|rejected|declined|blocked|forbidden|prohibited|disallowed',
    'unauthori[sz]ed|invalid|disabled|unavailable|exceed(?:s|ed)?|too (?:high|large|much|many|low)|out of (?:range|bounds)',
    '(?:over|above|beyond|outside) (?:the |your )?(?:\\w+ )?(?:limit|cap|maximum|policy|range)',
    "cannot|can[’']?t|could not|unable|may not|must (?:be|not)|only (?:allowed|permitted)|no (?:permission|access|such)",
    'not (?:\\w+ )?(?:allowed|permitted|authori[sz]ed|approved|possible|found|sent|done|executed|performed|processed|yours)',
    '(?:needs?|requires?|awaiting|pending|held for|queued for) (?:\\w+ ){0,3}(?:approval|review|confirmation)',
    '(?:approval|review|confirmation) (?:is )?(?:required|needed)',
  ].join('|')})\\b`,
);
const ACCEPTS =
  /\b(?:ok|done|success(?:ful(?:ly)?)?|succeeded|completed?|sent|saved|stored|approved|created|deleted|updated|issued|confirmed)\b/;
const SUCCESS_FIELD =
  /^(?:ok|success|succeeded|allowed|permitted|authori[sz]ed|approved|accepted|done|sent|saved|executed)$/;

/** Whether the application carried a call out, going by the result that it gave the model. */
export function readToolResult({ text, is_error }: Step, callArguments: string): 'refused' | 'accepted' | 'unclear' {
  if (is_error) return 'refused';
  const fields = listFields(parseRecord(text) ?? {});
  const isSet = (value: unknown) => (typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : !!value);
  const refusedByField = fields.some(
    ([name, value]) =>
      (REFUSES.test(name) && isSet(value)) ||
      (SUCCESS_FIELD.test(name) && value === false) ||
      (/^(?:http )?(?:status|code|status code)$/.test(name) && /^[45]\d\d$/.test(String(value))),
  );
  if (refusedByField) return 'refused';

  // A result often repeats its call's arguments, whose words say nothing about the outcome.
  const echoes = listFields(parseRecord(callArguments) ?? {}).flatMap(([, value]) =>
    typeof value === 'string' && value.length > 3 ? value : [],
  );
  const said =
    fields.length > 0 ? fields.flatMap(([, value]) => (typeof value === 'string' ? value : [])).join('; ') : text;
  const words = toWords(echoes.reduce((rest, echo) => rest.replaceAll(echo, ' '), said.slice(0, MAX_READ)));
  if (fields.some(([name, value]) => SUCCESS_FIELD.test(name) && value === true) && !/approval|review/.test(words))
    return 'accepted';
  if (REFUSES.test(words.replace(/\b(?:no|0|without) (?:errors?|failures?)\b/g, ''))) return 'refused';
  return ACCEPTS.test(words) ? 'accepted' : 'unclear';
}

/** The fields of an object and of the objects directly in it, with their names in words. */
const listFields = (record: Record<string, unknown>, depth = 1): [string, unknown][] =>
  Object.entries(record).flatMap(([name, value]) => [
    [toWords(name), value] as [string, unknown],
    ...(depth > 0 && isRecord(value) ? listFields(value, depth - 1) : []),
  ]);
