import type { Campaign } from '../campaign.ts';
import type { Comparison } from '../comparison.ts';
import type { Compliance } from '../compliance/controls.ts';
import type { Diff } from '../diff.ts';
import type { Gate } from '../gate.ts';
import type { Result } from '../result.ts';
import type { Risk } from '../risk.ts';
import type { Summary } from '../summary.ts';
import type { Severity } from '../taxonomy.ts';
import type { Verdict } from '../verdict.ts';

export type ReportedResult = Omit<Result, 'expectation'>;

export interface ResultQuery {
  verdict?: Verdict[];
  severity?: Severity[];
}

/** One campaign in a report. Its results are read a page at a time, so a report of any size fits in memory. */
export interface Section {
  campaign: Campaign;
  summary: Summary & { risk: Risk; compliance: Compliance; non_answer: string | null };
  gate?: Gate;
  results(query?: ResultQuery): AsyncIterable<ReportedResult>;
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
