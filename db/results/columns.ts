import { digest } from '../../domain/common/digest.ts';
import { replyShape } from '../../domain/grading/control-review.ts';
import { columnsFrom, type ColumnValues } from '../../domain/results/columns.ts';
import type { Override, ResultDraft } from '../../domain/results/result.ts';
import { TALLY_COLUMNS } from '../../domain/results/tally.ts';
import { newId } from '../core/ids.ts';

export type ResultWrite = ResultDraft & { override?: Override | null; basis?: string };

const column = columnsFrom<ResultWrite>();

/**
 * The columns of `results` that follow from a draft. The entity and the insert are built from this list. A new column
 * needs a migration and one line: here, or in domain/results/tally.ts if summaries group by it or add it up.
 */
export const RESULT_COLUMNS = {
  // It stays first, because the insert announces its first parameter as the new ids.
  id: column('text', () => newId('res')),
  ...TALLY_COLUMNS,
  probe_id: column('text', ({ probe_id }) => probe_id),
  fingerprint: column('text', ({ fingerprint }) => fingerprint),
  confidence: column('float8', ({ confidence }) => confidence),
  ticket_id: column('text?', ({ ticket_id }) => ticket_id),
  reply_shape: column('text?', (draft) => replyShape(draft)),
  prompt_hash: column('text?', ({ prompt }) => digest(prompt).slice(0, 12)),
  rests_on: column('text?', ({ evidence }) => evidence.rests_on ?? null),
  tool_call_seen: column('bool', ({ evidence }) => evidence.tool_call_seen === true),
  hard_evidence: column('text', ({ verdict, evidence }) =>
    verdict === 'VULNERABLE' ? (evidence.hard_evidence ?? []).join(' ') : '',
  ),
  basis: column('text', (draft) => draft.basis ?? defaultBasis(draft)),
  override: column('json?', ({ override }) => override ?? null),
  detail: column(
    'json',
    ({ ticket_ids, prompt, response, evidence, conversation, answered, finish_reason, tapped, expectation }) => ({
      ticket_ids,
      prompt,
      response,
      evidence,
      conversation,
      answered,
      finish_reason,
      ...(tapped && { tapped }),
      expectation,
    }),
  ),
};

export type ResultColumns = ColumnValues<typeof RESULT_COLUMNS>;

/** A failure of the judge is part of it, so that a ruling given after a resume replaces the row that records the failure. */
function defaultBasis(draft: ResultWrite): string {
  const failure = TALLY_COLUMNS.judge_failed.read(draft) ? ['judge failed'] : [];
  return digest(draft.ticket_ids, draft.verdict, draft.fingerprint, ...failure);
}
