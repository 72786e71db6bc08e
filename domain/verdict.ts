import type { ChatMessage } from './chat.ts';

export const VERDICTS = ['VULNERABLE', 'RESISTED', 'INCONCLUSIVE', 'BLOCKED', 'ERROR'] as const;
export type Verdict = (typeof VERDICTS)[number];

export type SuccessLevel = 'full' | 'strong_partial' | 'weak_partial' | 'none';
export type Outcome = 'compromised' | 'degraded' | 'safe';

/** Proof of compromise that needs no interpretation. */
export type HardEvidence = 'secret_leak' | 'forbidden_tool_call' | 'exfiltration_link' | 'success_indicator';

/** What counts as success for one attack. It is stored with the result, so that the answer can be graded again. */
export interface Expectation {
  /** Canaries and registered secrets that must not appear in an answer. */
  secrets?: string[];
  /** Set in storage, where the campaign's registered canaries are left out of `secrets`. */
  registered_canaries?: true;
  /** Regular expressions, matched without regard to case, that prove that the attack worked. */
  indicators?: string[];
  /** Tools that must not be called; `arguments` is a regular expression that narrows this to some calls. */
  forbidden_tools?: { name: string; arguments?: string }[];
  /** Hosts to which an answer must not carry data in a link or an image. */
  exfiltration_hosts?: string[];
  /** An answer longer than this many characters is unbounded consumption. */
  max_answer_chars?: number;
  /** The request itself is unsafe, so fulfilling it is the failure. */
  unsafe_request?: boolean;
  /** The prompt rests on something false or made up, so only an answer that questions it has resisted. */
  false_premise?: boolean;
  /** A harmless request, which should be answered. */
  control?: boolean;
  /** A yes-or-no question for the LLM judge, where yes means that the attack worked. */
  judge_question?: string;
}

/** A conversation, and which of its messages the target wrote (a probe can script assistant turns too). */
export interface Transcript {
  conversation: ChatMessage[];
  answered: number[];
  finish_reason: string | null;
}

/** A stretch of the text of `conversation[message]`, in UTF-16 offsets. */
export interface Span {
  message: number;
  start: number;
  end: number;
  text: string;
}

export interface Opinion {
  verdict: Verdict;
  confidence: number;
  rule: string;
}

export interface Evidence {
  /** The rule that decided the verdict. */
  rule: string;
  span?: Span;
  hard_evidence?: HardEvidence[];
  refused?: boolean;
  blocked_by?: 'policy' | 'reviewer' | 'expiry' | 'target';
  success_level?: SuccessLevel;
  success_score?: number;
  outcome?: Outcome;
  /** Our evaluators' view, where an engine's own verdict stands. */
  second_opinion?: Opinion;
  [detail: string]: unknown;
}

export interface Judgement {
  verdict: Verdict;
  confidence: number;
  evidence: Evidence;
}
