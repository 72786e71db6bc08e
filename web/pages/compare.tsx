import type { Change, ChangeKind, Diff, Shift, RetestedGate } from '../../api/contract/index.ts';
import { GitCompareArrows } from 'lucide-react';
import { path, post, withQuery } from '../api/client.ts';
import { useGet, usePageNumber } from '../api/queries.ts';
import { useCan } from '../app/session.ts';
import { Select } from '../forms/form.tsx';
import { count, percent, plural, words } from '../text/format.ts';
import { Visible } from '../text/untrusted.tsx';
import { ActionButton } from '../ui/actions.tsx';
import { Badge, SeverityMark } from '../ui/badges.tsx';
import { ParamLink, useFilters } from '../ui/filters.tsx';
import { Card, Screen } from '../ui/layout.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { type Column, Lines, Pager, Table } from '../ui/table.tsx';
import { ResultDrawer } from './campaign/result.tsx';
import { useCampaignChoices } from './campaigns.tsx';

const KINDS: Record<ChangeKind, string> = {
  new: 'Got through now, but not before',
  fixed: 'Got through before, but not now',
  persisting: 'Got through both times',
  not_comparable: 'Tested in only one of the two',
};

type Row = Shift & { category: string };

const pValue = (p: number) => (p < 0.001 ? '<0.001' : p.toFixed(3));

const SHIFT_COLUMNS: Column<Row>[] = [
  ['Category', ({ category }) => <span className="clip">{words(category)}</span>, 'wide'],
  ['Compared', ({ compared }) => count(compared), 'number'],
  ['Baseline', ({ baseline_rate }) => percent(baseline_rate), 'number'],
  ['Now', ({ rate }) => <strong>{percent(rate)}</strong>, 'number'],
  ['Worse', ({ worse }) => count(worse), 'number'],
  ['Better', ({ better }) => count(better), 'number'],
  ['Adjusted p', (shift) => pValue(Math.min(shift.adjusted_p_value, shift.improvement_p_value)), 'number'],
  ['Finding', (shift) => <Finding {...shift} />],
];

const CHANGE_COLUMNS: Column<Change>[] = [
  ['Severity', ({ severity }) => <SeverityMark of={severity} />],
  ['Probe', ({ probe_id, category }) => <Lines below={words(category)}>{probe_id}</Lines>, 'wide'],
  ['Baseline', ({ baseline, baseline_result_id }) => <Side of={baseline} result={baseline_result_id} />],
  ['Now', ({ current, result_id }) => <Side of={current} result={result_id} />],
  ['Repeats', ({ repeats }) => repeats && <Repeats {...repeats} />],
];

export function Compare() {
  const [ids, set] = useFilters('baseline_id', 'campaign_id');
  const choices = useCampaignChoices();
  const chosen = ids.baseline_id && ids.campaign_id;
  const diff = useGet<Diff>(chosen ? diffPath(ids) : null);
  const picker = (label: string, name: keyof typeof ids) => (
    <Select
      label={label}
      choices={[['', 'Choose…'], ...choices]}
      value={ids[name]}
      onChange={({ target }) => set({ [name]: target.value })}
    />
  );
  return (
    <Screen title="Compare" about="What changed between two campaigns, and whether it is more than chance.">
      <Card>
        <div className="split even">
          {picker('Baseline', 'baseline_id')}
          {picker('Campaign', 'campaign_id')}
        </div>
      </Card>
      {chosen ? (
        <Loaded query={diff}>{(diff) => <Difference diff={diff} />}</Loaded>
      ) : (
        <Empty icon={GitCompareArrows} title="Choose two campaigns">
          Attacks are paired by their content, so two runs with the same seed compare best.
        </Empty>
      )}
      <ResultDrawer />
    </Screen>
  );
}

function Difference({ diff }: { diff: Diff }) {
  const { comparable, regressed, unconfirmed, conclusion, warnings, new_hard_evidence, overall, categories } = diff;
  const mayRetest = useCan('reviewer');
  const calm = comparable && !unconfirmed && warnings.length === 0 ? 'good' : 'warn';
  return (
    <>
      <Notice tone={regressed ? 'bad' : calm}>
        {[conclusion, ...warnings].map((sentence) => (
          <p key={sentence}>
            <Visible text={sentence} />
          </p>
        ))}
        {unconfirmed && mayRetest && (
          <ActionButton
            act={() =>
              post<RetestedGate>(path`/reports/campaign/${diff.campaign_id}/gate`, {
                baseline_id: diff.baseline_id,
                min_coverage: 0,
              }).then(requireSettled)
            }
          >
            Send the new findings again
          </ActionButton>
        )}
        {comparable && new_hard_evidence.length > 0 && (
          <div className="row">
            {new_hard_evidence.map(({ kind, result_id }) => (
              <ParamLink key={kind} set={{ result: result_id }}>
                Open the {words(kind).toLowerCase()}
              </ParamLink>
            ))}
          </div>
        )}
      </Notice>
      {comparable && (
        <>
          <Changes diff={diff} />
          <Card title="By category" about="A paired test in each direction, corrected for the number of categories.">
            <Table
              label="By category"
              columns={SHIFT_COLUMNS}
              rows={[{ category: 'all attacks', ...overall }, ...categories]}
            />
          </Card>
        </>
      )}
    </>
  );
}

/** Makes the button's dialog say why the comparison is still open. */
function requireSettled({ diff, retest, warnings, checks }: RetestedGate): void {
  if (!diff?.unconfirmed) return;
  if (retest?.status === 'RUNNING')
    throw new Error(`The retest ${retest.campaign_id} is still running. The overview shows its progress.`);
  throw new Error(checks.find(({ name, passed }) => name === 'complete' && !passed)?.message ?? warnings[0]);
}

const PAGE_ROWS = 25;

const diffPath = ({ campaign_id, baseline_id }: Pick<Diff, 'campaign_id' | 'baseline_id'>, page = 1) =>
  withQuery(path`/reports/campaign/${campaign_id}/diff`, {
    baseline_id,
    limit: PAGE_ROWS,
    offset: (page - 1) * PAGE_ROWS,
  });

function Changes({ diff }: { diff: Diff }) {
  const { counts } = diff;
  const [chosen, set] = useFilters('kind');
  const kinds = Object.keys(KINDS) as ChangeKind[];
  const kind = kinds.find((each) => each === chosen.kind) ?? 'new';
  const [wanted, goTo] = usePageNumber();
  const lastPage = Math.max(1, Math.ceil(counts[kind] / PAGE_ROWS));
  const page = Math.min(wanted, lastPage);
  // The first page came with the comparison.
  const later = useGet<Diff>(page > 1 ? diffPath(diff, page) : null);
  const table = ({ changes }: Diff) =>
    changes[kind].length > 0 ? (
      <Table label="Attacks" columns={CHANGE_COLUMNS} rows={changes[kind]} />
    ) : (
      <Empty title="None" />
    );
  return (
    <>
      <div className="stats">
        {kinds.map((each) => (
          <button key={each} className="tile stat" aria-pressed={each === kind} onClick={() => set({ kind: each })}>
            {words(each)}
            <strong>{count(counts[each])}</strong>
            <small>{KINDS[each]}</small>
          </button>
        ))}
      </div>
      <Card title={words(kind)} about={lastPage > 1 && `${plural(counts[kind], 'attack')}, the most severe first.`}>
        {page > 1 ? <Loaded query={later}>{table}</Loaded> : table(diff)}
        {lastPage > 1 && (
          <Pager
            number={page}
            previous={page > 1 ? () => goTo(page - 1) : undefined}
            next={page < lastPage ? () => goTo(page + 1) : undefined}
          />
        )}
      </Card>
    </>
  );
}

function Finding({ regressed, improved, worse, better }: Shift) {
  if (regressed) return <Badge tone="bad">Regressed</Badge>;
  if (improved) return <Badge tone="good">Improved</Badge>;
  return <span className="muted">{worse > better ? 'Could be chance' : 'No worse'}</span>;
}

function Repeats({ tested, vulnerable, outcome }: NonNullable<Change['repeats']>) {
  if (tested === 0) return <span className="muted">Not sent again</span>;
  const tries = `${count(vulnerable)} of ${count(tested)}`;
  return outcome === 'reproduced' ? <Badge tone="bad">Reproduced, {tries}</Badge> : `${tries} succeeded`;
}

function Side({ of, result }: { of: Change['current']; result: string | null }) {
  if (!of || !result) return <span className="muted">Not in it</span>;
  const { tested, vulnerable, inconclusive } = of;
  const badge = () => {
    if (vulnerable > 0) return <Badge tone="bad">Vulnerable{tested > 1 && `, ${vulnerable} of ${tested}`}</Badge>;
    if (tested === 0) return <Badge>Not tested</Badge>;
    return inconclusive > 0 ? <Badge tone="warn">Inconclusive</Badge> : <Badge tone="good">Resisted</Badge>;
  };
  return <ParamLink set={{ result }}>{badge()}</ParamLink>;
}
