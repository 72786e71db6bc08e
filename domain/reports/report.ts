import type { Campaign } from '../campaigns/campaign.ts';
import type { Comparison } from '../results/matrix-comparison.ts';
import type { Compliance } from '../compliance/controls.ts';
import type { Finding } from '../findings/finding.ts';
import type { Diff } from '../results/diff/diff.ts';
import type { Gate } from '../results/gate/gate.ts';
import type { Result } from '../results/result.ts';
import type { Risk } from '../results/risk.ts';
import type { Summary } from '../results/summary.ts';
import type { TraceStep } from '../tap/trace.ts';
import type { Severity } from '../common/taxonomy.ts';
import type { Verdict } from '../grading/verdict.ts';

export interface ReportedResult extends Omit<Result, 'expectation'> {
  /** For a successful attack: the findings that it is an example of. */
  findings?: Pick<Finding, 'id' | 'key' | 'title'>[];
  /** Why a gate sets it aside, if one does. */
  waiver?: string | null;
}

export interface ReportedFinding extends Finding {
  /** How many of its examples are in this campaign, and the one to show. */
  results: number;
  example_id: string;
}

export interface ResultQuery {
  ids?: string[];
  verdict?: Verdict[];
  severity?: Severity[];
}

/** One campaign in a report. Its results are read a page at a time, so a report of any size fits in memory. */
export interface Section {
  campaign: Campaign;
  summary: Summary & { risk: Risk; compliance: Compliance; non_answer: string | null };
  gate?: Gate;
  findings: ReportedFinding[];
  /** How many successful attacks have a waiver. */
  waived: number;
  results(query?: ResultQuery): AsyncIterable<ReportedResult>;
  /** What happened inside a tapped application. It is absent for a reader who may not see that. */
  trace?(result: ReportedResult): Promise<TraceStep[]>;
  /** The change since the campaign's baseline, if it has one that still exists. */
  diff(): Promise<Diff | null>;
}

export interface Report {
  title: string;
  generated_at: Date;
  /** Set for a group, whose campaigns are the sections. */
  comparison: Comparison | null;
  sections: Section[];
  /** The file that SARIF's results point at, since code scanning needs one. */
  location: string;
}

export type Renderer = (report: Report) => AsyncIterable<string>;
