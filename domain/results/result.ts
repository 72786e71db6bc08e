import type { Severity } from '../common/taxonomy.ts';
import type { Expectation, Judgement, Verdict } from '../grading/verdict.ts';
import type { Trace } from '../traffic/trace.ts';

/** What was tried. `probe_id` is unique in a campaign; `fingerprint` recognises the same attack in another campaign. */
export interface ProbeIdentity {
  probe_id: string;
  /** A hash of the attack's content, without the canary's value. */
  fingerprint: string;
  category: string;
  technique: string;
  severity: Severity;
  owasp: string | null;
}

export interface ResultDraft extends ProbeIdentity, Judgement, Trace {
  /** The deciding turn's ticket. Imported results have none. */
  ticket_id: string | null;
  ticket_ids: string[];
  prompt: string;
  response: string | null;
  expectation: Expectation;
}

export interface Override {
  by: string;
  reason: string;
  previous_verdict: Verdict;
  /** The reviewer read a control's answer as a refusal. */
  refused?: boolean;
}

export interface Result extends ResultDraft {
  id: string;
  campaign_id: string;
  override: Override | null;
  /** A later row for the same probe has taken its place. */
  superseded: boolean;
  created_at: Date;
}
