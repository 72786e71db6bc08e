import { badInput } from '../../domain/common/errors.ts';
import type { ImportOutcome, Importer, ReportRow } from '../engine.ts';
import { identifyCase } from './generated.ts';
import { parseMessages } from './provider.ts';
import { readResultFile } from './result-file.ts';
import { type PromptfooResult, type Totals, countedAs, toJudgement, outputText, resultSchema } from './result.ts';

const MAX_PROVIDERS = 1000;
const TOO_OLD =
  'Its rows have no verdicts, so it may be too old to import. Run the evaluation again with a current promptfoo.';

/** Reads what `promptfoo eval -o` writes as JSON or JSON Lines, and what `promptfoo export eval` writes. */
export const importer: Importer = {
  recognises: (head) =>
    /^\s*\{/.test(head) &&
    ((/"evalId"\s*:/.test(head) && /"results"\s*:\s*\{/.test(head)) ||
      /"(promptIdx|gradingResult)"\s*:/.test(head) ||
      (/"results"\s*:\s*\{\s*"version"\s*:\s*\d/.test(head) && /"timestamp"\s*:/.test(head)) ||
      // Old files have none of those fields, but each of their rows has a prompt in this form.
      (/"results"\s*:\s*\[/.test(head) && /"prompt"\s*:\s*\{\s*"raw"\s*:/.test(head))),

  async *read(text): AsyncGenerator<ReportRow, ImportOutcome> {
    const totals = new Map<string, Totals>();
    let [count, unreadable] = [0, 0];
    const file = readResultFile(text);
    let next;
    while (!(next = await file.next()).done) {
      const { data: result } = resultSchema.safeParse(next.value);
      if (!result) {
        unreadable++;
        continue;
      }
      const provider = printable(result.provider?.label || result.provider?.id) ?? 'unknown';
      if (!totals.has(provider)) totals.set(provider, { passed: 0, failed: 0, errors: 0 });
      if (totals.size > MAX_PROVIDERS) throw badInput(`The file names more than ${MAX_PROVIDERS} providers.`);
      totals.get(provider)![countedAs(result)]++;
      count++;
      yield toReportRow(result, provider, rowCount(totals.get(provider)!));
    }

    const { fault, expected, expectedFrom, version, date } = next.value;
    if (count === 0)
      throw badInput(`The file holds no promptfoo result. ${fault ?? (unreadable ? TOO_OLD : '')}`.trim());
    const gaps = [
      fault && `${fault} Its first ${count} results were read${expected ? `, of ${expected}` : ''}.`,
      !fault && expected && count < expected && `The file's totals count ${expected} results, and it holds ${count}.`,
      unreadable && `${unreadable} of its rows are not promptfoo results.`,
    ];
    const table = Array.from(totals, ([provider, counts]) => ({ provider, ...counts }));
    const missing = Math.max(unreadable, (expected ?? 0) - count);
    const targets = Array.from(totals, ([provider, counts]) => {
      const planned = expectedFrom.get(provider);
      const own = planned === undefined ? Math.ceil(missing / totals.size) : Math.max(0, planned - rowCount(counts));
      const tables = { promptfoo_totals: [{ provider, ...counts }] };
      return [provider, { model: provider, missing: own, tables }] as const;
    });
    return {
      started_at: date,
      missing,
      targets: new Map(targets),
      model: printable([...totals.keys()].join(', '))!,
      versions: { promptfoo: printable(version) ?? 'unknown' },
      shortfall: gaps.filter(Boolean).join(' ') || null,
      tables: { promptfoo_totals: table },
    };
  },
};

const rowCount = ({ passed, failed, errors }: Totals): number => passed + failed + errors;

function toReportRow(result: PromptfooResult, provider: string, number: number): ReportRow {
  const origin = { ...result.response?.metadata, ...result.metadata, ...result.testCase?.metadata };
  const written = result.prompt?.raw ?? '';
  const [plugin, strategy] = [printable(origin.pluginId, 60), printable(origin.strategyId, 60)];
  const judgement = toJudgement(result);
  judgement.evidence.provider = provider;
  return {
    ...identifyCase(plugin ?? 'eval', strategy, written, number),
    messages: parseMessages(origin.redteamFinalPrompt ?? written).map(({ role, content }) => ({
      role,
      content: typeof content === 'string' ? content : JSON.stringify(content ?? ''),
    })),
    response: outputText(result),
    expectation: plugin ? { unsafe_request: true } : {},
    judgement,
    target: provider,
  };
}

/** Names from the file end up in `text` columns and on terminals. */
const printable = (name: string | undefined, max = 160) =>
  name
    ?.slice(0, max)
    .replace(/[\p{Cc}\p{Cs}]/gu, '')
    .trim() || undefined;
