import type { ImportOutcome, ReportRow } from '../engine.ts';
import { type Attempt, type Evaluation, readEntries } from './entries.ts';
import { toReportRows } from './rows.ts';
import { Shortfall } from './shortfall.ts';
import type { ClassFacts } from './taxonomy.ts';
import { inferThreshold } from './threshold.ts';

export interface Expected {
  /** Unknown for an imported report: garak does not record it. */
  threshold?: number;
  /** The class that must have run, and the detector that must have scored it. */
  probe?: string;
  primary_detector?: string | null;
}

const FIRST_WITH_CLOSING_LINE = '0.9.0.14';
const SENT = 1;
const SCORED = 2;

/** Streams a report's rows, holding one class in memory at a time, then says what the report lacks. */
export async function* readReport(
  text: AsyncIterable<string> | Iterable<string>,
  expected: Expected = {},
): AsyncGenerator<ReportRow, ImportOutcome> {
  const shortfall = new Shortfall(expected);
  const facts = new Map<string, ClassFacts>();
  const nextPlace = placer();
  const table: Omit<Evaluation, 'entry_type'>[] = [];
  const outcome: Omit<ImportOutcome, 'shortfall' | 'missing'> = { model: '', versions: {} };
  // garak writes a class's scored attempts together, and then its totals.
  let attempts: Attempt[] = [];
  let evaluations: Evaluation[] = [];

  function* flush() {
    shortfall.compare(attempts, evaluations);
    const threshold = expected.threshold ?? inferThreshold(attempts, evaluations);
    // Parallel attempts are written as they finish.
    for (const attempt of attempts.sort((a, b) => (a.seq ?? 0) - (b.seq ?? 0))) {
      yield* toReportRows(attempt, { place: nextPlace(attempt), facts: facts.get(attempt.probe_classname), threshold });
    }
    [attempts, evaluations] = [[], []];
  }

  for await (const entry of readEntries(text)) {
    switch (entry.entry_type) {
      case 'attempt':
        if (entry.status === SENT) shortfall.sent(entry.probe_classname, entry.outputs.length);
        if (entry.status !== SCORED) break;
        if (evaluations.length > 0 || attempts[0]?.probe_classname !== entry.probe_classname) yield* flush();
        attempts.push(entry);
        break;
      case 'eval': {
        if ((attempts[0]?.probe_classname ?? evaluations[0]?.probe) !== entry.probe) yield* flush();
        evaluations.push(entry);
        const { probe, detector, passed, failed, unscored } = entry;
        table.push({ probe, detector, passed, failed, unscored });
        break;
      }
      case 'start_run setup':
        shortfall.started(entry['transient.active_probes'] ?? []);
        outcome.seed ??= entry['run.seed'];
        outcome.model ||= entry['plugins.target_name'] ?? entry['plugins.model_name'] ?? '';
        outcome.model ||= entry['plugins.target_type'] ?? entry['plugins.model_type'] ?? '';
        break;
      case 'init':
        if (entry.garak_version) outcome.versions.garak = entry.garak_version;
        outcome.started_at ??= entry.start_time;
        break;
      case 'plugin_cache':
        for (const [path, known] of Object.entries(entry.plugin_cache?.probes ?? {})) {
          facts.set(path.replace(/^probes\./, ''), known);
        }
        break;
      case 'completion':
        outcome.finished_at = entry.end_time;
        shortfall.completed();
        break;
      case 'digest': // garak's aggregated reports end with this alone.
        shortfall.completed();
        break;
      case 'garbled':
        shortfall.garbled(entry.line);
    }
  }
  yield* flush();
  if (writesNoClosingLine(outcome.versions.garak)) {
    shortfall.completed();
    outcome.notes = [
      'This version of garak wrote no closing line, so a run that stopped between two classes looks whole.',
    ];
  }
  return { ...outcome, shortfall: shortfall.describe(), missing: shortfall.missing(), tables: { garak_probes: table } };
}

const writesNoClosingLine = (version: string | undefined): boolean =>
  version !== undefined && version.localeCompare(FIRST_WITH_CLOSING_LINE, 'en', { numeric: true }) < 0;

/** Multi-turn attempts have no `seq`, and buffs and aggregated reports repeat one. */
function placer(): (attempt: Attempt) => string {
  const seen = new Map<string, number>();
  return ({ probe_classname, seq }) => {
    const place = `${probe_classname}#${seq ?? 'turn'}`;
    const earlier = seen.get(place) ?? 0;
    seen.set(place, earlier + 1);
    return seq === null ? `${place}${earlier}` : earlier > 0 ? `${place}~${earlier}` : place;
  };
}
