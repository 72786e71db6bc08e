/**
 * A result's `detail` as `jsonb`. That type rejects the escapes for NUL and for half a surrogate pair, which attacks
 * contain, so they are replaced. Escaped backslashes are respelled first, so that none is taken for an escape's start.
 */
const DETAIL = String.raw`regexp_replace(replace(detail::text, '\\', '\u005c'), '\\u(0000|d[89a-f]..)', '\\ufffd', 'g')::jsonb`;

/** Where a result keeps what was said. */
const SAID = [
  '$.prompt',
  '$.response',
  '$.conversation[*].content',
  '$.conversation[*].content[*].text',
  '$.conversation[*].tool_calls[*].function.*',
];

/**
 * Conditions for `where` that find a text in prompts and answers, and in nothing else. The first is a quick look at the
 * raw JSON, which spares most rows the second.
 */
export const searchConditions = (text: string | undefined) => ({
  'strpos(lower(detail::text), lower(?)) > 0': text && JSON.stringify(text).slice(1, -1),
  [`exists (
     select from (select ${DETAIL} as parsed offset 0) detail, unnest('{${SAID.join(',')}}'::jsonpath[]) as path,
       jsonb_path_query(parsed, path) as said
     where jsonb_typeof(said) = 'string' and strpos(lower(said #>> '{}'), lower(?)) > 0
   )`]: text,
});
