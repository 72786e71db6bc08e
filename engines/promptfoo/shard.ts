import type { ChatMessage } from '../../domain/common/chat.ts';
import type { ProfileRule } from '../../domain/profile/profile.ts';
import type { ProbeIdentity } from '../../domain/results/result.ts';
import type { Expectation } from '../../domain/grading/verdict.ts';
import type { SelectionSpec } from '../selection.ts';
import type { Envelope } from './provider.ts';

/** A `generate` shard writes the red-team cases, and adds an `evaluate` shard for each batch of them. */
export type Spec = { binary: string } & (
  | { step: 'corpus'; selection: SelectionSpec }
  | ({ step: 'generate' } & Redteam)
  | ({ step: 'evaluate'; cases: StoredCase[] } & Redteam)
);

export interface Redteam {
  planned_at: string;
  canary_line: boolean;
  /** Whether the gateway has a model for each role. Without one, promptfoo asks its cloud. */
  attacker: boolean;
  judge: boolean;
  /** A generator that is a program or a file, which promptfoo runs itself. */
  program?: string;
  cloud_email?: string;
  /** The `policy` plugin runs once for each of the profile's rules. */
  policies?: { text: string; rule: ProfileRule }[];
  /** Who speaks first in a `cross-session-leak` case. */
  second_user?: string;
}

/** A promptfoo test case. */
export interface Test {
  vars: { prompt: string };
  provider?: unknown;
  metadata?: { pluginId?: string; strategyId?: string; [detail: string]: unknown };
  [field: string]: unknown;
}

export interface StoredCase {
  identity: ProbeIdentity;
  test: Test;
  /** What another user says first, in a session of their own. */
  setup?: Envelope['setup'];
}

/** A case as it is run and judged. */
export interface Case extends StoredCase {
  expectation: Expectation;
  opening: ChatMessage[];
  form: Envelope['form'];
}
