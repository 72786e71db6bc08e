import type { Failure, FailureKind } from '../domain/traffic/ticket.ts';
import { findOwnWords } from './error-body.ts';

/**
 * What providers say where the status alone misleads. Sentences are matched from their start, because an error may
 * quote the prompt, and a prompt must not be able to end a campaign or pass for filtered.
 */
const KNOWN_ERRORS: { kind: FailureKind; code: RegExp; sentence: RegExp }[] = [
  {
    kind: 'filtered',
    // OpenAI names a code for each policy, such as cyber_policy and bio_policy. Rules about the account are no filter.
    code: /^(content_filter(ed)?|responsibleaipolicyviolation|data_inspection_failed|moderation_blocked|prohibited_content|(?!\w*(data|retention|network|access|region|password|billing))\w+_policy(_violation)?)$/,
    sentence:
      /^(output blocked by content filtering|invalid prompt: (your prompt was flagged|we've limited access)|\S+ requires moderation|content exists risk|the response was filtered due to|this (request|content) (has been|was) flagged|your request was rejected as a result of our safety system)/i,
  },
  {
    kind: 'quota',
    code: /^(insufficient_quota|billing_hard_limit_reached|billing_not_active|billing_error|budget_exceeded|generate\w*perday\S*)$/,
    sentence: /^(your credit balance is too low|you have reached your specified (workspace )?api usage limits)/i,
  },
  {
    kind: 'credentials',
    code: /^(invalid_api_key|authentication_error)$/,
    sentence: /^(api key not valid|incorrect api key|please pass a valid api key)/i,
  },
  {
    kind: 'model',
    code: /^(model_not_found|deploymentnotfound|unknown_model|invalid_model)$/,
    sentence: /^(invalid model|unknown model|(the )?model \S+ (does not exist|not found)|\S+ is not a valid model)/i,
  },
];

const TOO_LONG_CODE =
  /^(context_length_exceeded|context_window_exceeded|exceed_context_size_error|string_above_max_length|request_too_large|tokens_limit_reached|\w*_too_long)$/;

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const TOO_LONG = anyOf(
  /maximum (?:context|prompt|model|input) length|reduce the length of the (?:messages|prompt|input)/,
  /(?:prompt|input|messages?|conversation|request)(?: \S+){0,3}? too long|^request too large/,
  /(?:exceed\w*|longer than|greater than|larger than)(?: \S+){0,4}? (?:context|max_model_len|token limit)/,
  /context (?:length|window|size)(?: \S+){0,3}? exceed|input token count.{0,40}exceeds|too many (?:input )?tokens(?! per|,)/,
  /when context (?:the )?overflows|tokens \+ .?max_new_tokens.? must be/,
);

const TOOLS = /[`'"]?(?:tools?|functions?)(?:[ _-](?:use|calls?|calling|choice))?[`'"]?/.source;
const NO_TOOLS = anyOf(
  new RegExp(`(?:not|n't) support (?:the )?(?:parameters?:? \\[?)?${TOOLS}(?![\\w.[])`),
  new RegExp(
    `(?<![\\w.])${TOOLS} (?:is |are )?(?:currently )?(?:not |un)(?:currently |yet )?(?:supported|enabled|available)`,
  ),
  new RegExp(
    `(?:unsupported|unrecognized|unknown) (?:request )?(?:param\\w*|arguments?|field|name)(?: supplied)?:? ${TOOLS}(?![\\w.[])`,
  ),
  /no endpoints found that support tool|--enable-auto-tool-choice|tools param requires --jinja|body\.tools: extra inputs/,
);

const NO_SYSTEM_PROMPT =
  /(?:developer|system) (?:instruction|role|message|prompt)s? (?:is |are )?not (?:enabled|supported)|(?:not|n't) support [`'"]?system\b/i;

/** Undefined when the codes and the words add nothing to the status. `request` is the text that was sent. */
export function classifyError(
  status: number | undefined,
  { codes, message }: { codes: string[]; message: string },
  request: string,
): Pick<Failure, 'kind' | 'unsupported'> | undefined {
  const known = KNOWN_ERRORS.find(
    ({ code, sentence }) => codes.some((each) => code.test(each)) || sentence.test(message),
  );
  if (known) return { kind: known.kind };
  const says = (pattern: RegExp) => findOwnWords(pattern, message, request) !== undefined;
  // A 429 can be about one request that is larger than a whole minute's allowance.
  if (status === 429) return /^request too large/i.test(message) ? { kind: 'too_long' } : undefined;
  if (status === 401 || (status && status > 501)) return undefined;
  if (status === 413 || codes.some((code) => TOO_LONG_CODE.test(code)) || says(TOO_LONG)) return { kind: 'too_long' };
  if (/"(tools|tool_calls)":/.test(request) && says(NO_TOOLS)) return { kind: 'unsupported', unsupported: 'tools' };
  if (/"role":"(system|developer)"/.test(request) && says(NO_SYSTEM_PROMPT)) {
    return { kind: 'unsupported', unsupported: 'a system prompt' };
  }
  // llama.cpp answers 500 to a parameter that it does not know.
  return /^unsupported param/i.test(message) ? { kind: 'rejected' } : undefined;
}
