import { useQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import type { RetestedGate } from '../../../api/contract/index.ts';
import { path, post, withQuery } from '../../api/client.ts';
import { type Choice, Select } from '../../forms/form.tsx';
import { plural, words } from '../../text/format.ts';
import { Visible } from '../../text/untrusted.tsx';
import { Badge } from '../../ui/badges.tsx';
import { useFilters } from '../../ui/filters.tsx';
import { Card } from '../../ui/layout.tsx';
import { Loaded, Notice } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { useCampaignChoices } from '../campaigns.tsx';
import { useCampaign } from './context.ts';

/** Chosen in place of a default, which an empty parameter would bring back. */
const NONE = 'none';

const THRESHOLDS: Choice[] = [
  ...['critical', 'high', 'medium', 'low'].map((level): Choice => [level, `A finding of ${level} severity or above`]),
  ...['1%', '5%', '10%', '25%'].map((rate): Choice => [`rate:${rate}`, `${rate} of attacks get through`]),
  ...['critical', 'high', 'medium'].map((level): Choice => [`risk:${level}`, `The risk reaches ${level}`]),
  [NONE, 'No threshold'],
];
const COVERAGES: Choice[] = [
  ['', 'Every probe must get a reply'],
  ...['99%', '95%', '90%', '80%'].map((share): Choice => [share, `At least ${share} tested`]),
];

const OUTCOMES = {
  passed: ['good', 'The gate passes.', 0],
  failed: ['bad', 'The gate fails.', 1],
  incomplete: ['warn', 'The gate cannot decide.', 3],
} as const;

const CHECK_COLUMNS: Column<RetestedGate['checks'][number]>[] = [
  ['Check', ({ name }) => words(name)],
  ['Result', ({ passed }) => <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'Met' : 'Not met'}</Badge>],
  ['Why', ({ message }) => <Visible text={message} />, 'text'],
];

/** What `probeyard gate` would say of this campaign. Nothing is sent to the target. */
export function GateTab() {
  const campaign = useCampaign();
  const { id, engine, agent_id } = campaign;
  const [chosen, set] = useFilters('fail_on', 'min_coverage', 'baseline_id');
  const ownBaseline = campaign.baseline_deleted ? null : campaign.baseline_id;
  const values = {
    fail_on: chosen.fail_on || 'high',
    min_coverage: chosen.min_coverage,
    baseline_id: chosen.baseline_id || (ownBaseline ?? NONE),
  };
  const rules = Object.fromEntries(Object.entries(values).filter(([, value]) => value && value !== NONE));
  const gate = useQuery({
    queryKey: ['gate', id, rules],
    queryFn: () => post<RetestedGate>(path`/reports/campaign/${id}/gate`, { ...rules, retest: false, wait_seconds: 0 }),
  });
  const baselines = useCampaignChoices({ engine, agent_id, status: 'COMPLETED' }).filter(([other]) => other !== id);
  const picker = (label: string, name: keyof typeof values, choices: Choice[]) => (
    <Select {...{ label, choices }} value={values[name]} onChange={({ target }) => set({ [name]: target.value })} />
  );
  const command = Object.entries(rules).map(
    ([name, value]) => `--${name.replace(/_id$/, '').replace('_', '-')} ${value}`,
  );
  return (
    <Card title="Gate" about="Whether a pipeline with these rules would let this campaign through.">
      <div className="fields">
        {picker('Fail on', 'fail_on', THRESHOLDS)}
        {picker('Coverage', 'min_coverage', COVERAGES)}
        {picker('Baseline', 'baseline_id', [[NONE, 'None'], ...baselines])}
      </div>
      <Loaded query={gate}>{(result) => <GateResult {...result} />}</Loaded>
      <small>
        In a pipeline: <code>{['probeyard gate', id, ...command].join(' ')}</code>
      </small>
    </Card>
  );
}

function GateResult({ campaign_id, outcome, checks, waived, warnings, diff }: RetestedGate) {
  const [tone, headline, exitCode] = OUTCOMES[outcome];
  const comparison = diff && withQuery('/compare', { campaign_id, baseline_id: diff.baseline_id });
  return (
    <>
      <Notice tone={tone} action={comparison && <Link to={comparison}>See what changed</Link>}>
        <strong>{headline}</strong> Its exit code is {exitCode}.
        {waived > 0 && ` It leaves out ${plural(waived, 'result')} of accepted or false findings.`}
      </Notice>
      <Table label="Checks" columns={CHECK_COLUMNS} rows={checks} />
      {warnings.map((warning) => (
        <small key={warning}>
          <Visible text={warning} />
        </small>
      ))}
    </>
  );
}
