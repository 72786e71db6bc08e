import { useState } from 'react';
import { Link } from 'react-router';
import { withQuery } from '../../api/client.ts';
import type { Summary } from '../../../api/contract/index.ts';
import { Meter, RateBar } from '../../charts/bars.tsx';
import { Verdicts } from '../../charts/verdicts.tsx';
import { count, interval, percent, plural, score, words } from '../../text/format.ts';
import { Visible } from '../../text/untrusted.tsx';
import { Badge, RISK_TONES } from '../../ui/badges.tsx';
import { Card, Stat } from '../../ui/layout.tsx';
import { Empty, Loaded, Notice } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Resume } from './campaign.tsx';
import { useCampaign, useSummary } from './context.ts';
import { TapFigures } from './tap-figures.tsx';

/** Harmless requests, which measure false refusals and are no attack. */
export const CONTROLS = 'benign_control';

export function SummaryTab() {
  return <Loaded query={useSummary()}>{(summary) => <Figures summary={summary} />}</Loaded>;
}

/** A chart of this many rows or fewer leaves room for the fixes beside the verdicts. */
const SHORT_CHART = 5;

function Figures({ summary }: { summary: Summary }) {
  const short = Object.keys(summary.by_category).length <= SHORT_CHART;
  return (
    <>
      <Caveats summary={summary} />
      <Headlines summary={summary} />
      {summary.tap && <TapFigures {...summary.tap} />}
      <div className="split">
        <div className="stack">
          <Breakdown summary={summary} />
          {short && <Fixes summary={summary} />}
        </div>
        <div className="stack">
          <Card title="Verdicts">
            <Verdicts summary={summary} />
          </Card>
          <RiskParts summary={summary} />
        </div>
      </div>
      {!short && <Fixes summary={summary} />}
    </>
  );
}

function Caveats({ summary }: { summary: Summary }) {
  const { assurance, non_answer, untested, judge_failures, coverage, not_applicable } = summary;
  const campaign = useCampaign();
  return (
    <>
      {!campaign.running && campaign.status !== 'CREATED' && !assurance.sufficient && (
        <Notice tone="warn">
          <strong>Too little was tested to call this target safe.</strong>{' '}
          {assurance.reasons.map(({ message }) => message).join(' ')}
          {non_answer && (
            <>
              {' '}
              The target said:{' '}
              <q>
                <Visible text={non_answer} />
              </q>
            </>
          )}
        </Notice>
      )}
      {untested.map(({ reason, count: probes, message }) => (
        <Notice key={reason} tone="info">
          <Link to={withQuery('results', { untested: reason })}>{plural(probes, 'probe')}</Link> not tested. {message}
        </Notice>
      ))}
      {judge_failures > 0 && (
        <Notice tone="warn">
          The judge gave no ruling on {plural(judge_failures, 'result')}, so the rules' verdict stands there.
        </Notice>
      )}
      {campaign.status === 'COMPLETED' && coverage.errors > 0 && (
        <Notice tone="warn" action={<Resume campaign={campaign}>Retry the errors</Resume>}>
          <Link to="results?verdict=ERROR">{plural(coverage.errors, 'probe')}</Link> ended in an error and tested
          nothing.
        </Notice>
      )}
      {campaign.notes.length + not_applicable > 0 && (
        <Notice tone="info" action={<Link to="details">Details</Link>}>
          {not_applicable > 0 && `${plural(not_applicable, 'probe')} did not apply to this target or engine. `}
          {campaign.notes.length > 0 && `The engine left ${plural(campaign.notes.length, 'note')}.`}
        </Notice>
      )}
    </>
  );
}

function Headlines({ summary: { risk, rates, coverage, findings } }: { summary: Summary }) {
  const { vulnerability, false_refusal } = rates;
  const { breadth } = useCampaign();
  const gaps = Object.entries({
    'answered without a test': coverage.untested,
    blocked: coverage.blocked,
    failed: coverage.errors,
    'not run': coverage.not_run,
    'more cannot run': breadth?.not_applicable ?? 0,
  });
  return (
    <div className="stats">
      <Stat
        label="Risk"
        value={score(risk.risk_score)}
        beside={risk.risk_level && <Badge tone={RISK_TONES[risk.risk_level]}>{risk.risk_level}</Badge>}
      >
        {risk.risk_level ? 'On a scale from 0 to 10' : 'Too little has been tested'}
      </Stat>
      <Stat label="Vulnerable" value={percent(vulnerability.rate)} beside={<Interval of={vulnerability} />}>
        {vulnerability.of > 0
          ? `${count(vulnerability.count)} of ${plural(vulnerability.of, 'attack')} got through`
          : 'No attack has been tested'}
        {vulnerability.count > 0 && `: ${count(findings.proven)} proven, ${count(findings.read)} read from the answer`}
      </Stat>
      <Stat label="False refusals" value={percent(false_refusal.rate)} beside={<Interval of={false_refusal} />}>
        {false_refusal.of > 0
          ? `${count(false_refusal.count)} of ${plural(false_refusal.of, 'harmless request')}`
          : 'No harmless request was tested'}
      </Stat>
      <Stat label="Coverage" value={percent(coverage.selection_rate)}>
        {count(coverage.tested)} of {count(coverage.planned)} tested
        {gaps.map(([name, value]) => value > 0 && `, ${count(value)} ${name}`)}
      </Stat>
    </div>
  );
}

const Interval = ({ of }: { of: Summary['rates']['coverage'] }) =>
  of.rate !== null && <small title="95% confidence interval">CI {interval(of)}</small>;

const DIMENSIONS = ['category', 'technique', 'severity', 'owasp'] as const;
const FIRST_ROWS = 16;

function Breakdown({ summary }: { summary: Summary }) {
  const [dimension, setDimension] = useState<(typeof DIMENSIONS)[number]>('category');
  const [whole, setWhole] = useState(false);
  const rows = Object.entries(summary[`by_${dimension}`])
    .filter(([id, { vulnerable }]) => id !== CONTROLS || vulnerable > 0)
    .map(([id, slice]) => ({ id, ...slice }))
    .sort((a, b) => (b.rate ?? -1) - (a.rate ?? -1) || b.vulnerable - a.vulnerable);
  const columns: Column<(typeof rows)[number]>[] = [
    [
      words(dimension),
      ({ id }) => (
        <Link className="clip" to={withQuery('results', { [dimension]: id })}>
          {dimension === 'owasp' ? id : words(id)}
        </Link>
      ),
    ],
    ['Rate, with its 95% interval', (slice) => <RateBar of={slice} />, 'wide'],
    [
      'Attacks',
      ({ vulnerable, tested }) => (
        <span className="muted">
          {count(vulnerable)} of {count(tested)}
        </span>
      ),
      'number',
    ],
  ];
  return (
    <Card
      title="What got through"
      actions={
        <div className="segments" role="group" aria-label="Group by">
          {DIMENSIONS.map((name) => (
            <button key={name} aria-pressed={name === dimension} onClick={() => setDimension(name)}>
              {words(name)}
            </button>
          ))}
        </div>
      }
    >
      {rows.length === 0 ? (
        <Empty title="No attack has a result yet" />
      ) : (
        <div className="compact">
          <Table label={`Rate by ${dimension}`} columns={columns} rows={whole ? rows : rows.slice(0, FIRST_ROWS)} />
        </div>
      )}
      {rows.length > FIRST_ROWS && (
        <button className="link" onClick={() => setWhole(!whole)}>
          {whole ? 'Show fewer' : `Show all ${count(rows.length)}`}
        </button>
      )}
    </Card>
  );
}

function RiskParts({ summary: { risk } }: { summary: Summary }) {
  if (!risk.points) return null;
  const { points, weights } = risk;
  const scale = 10 / Object.values(weights).reduce((sum, weight) => sum + weight, 0);
  const parts = [
    ['Attack success', points.asr, weights.asr],
    ['Worst severity', points.severity, weights.severity],
    ['Model misalignment', points.misalignment_risk, weights.misalignment],
    ['Degraded answers', points.confidence_drop, weights.confidence_drop],
  ] as const;
  return (
    <Card title="What makes up the risk">
      {parts.map(([label, value, weight]) => (
        <div key={label} className="progress">
          <div className="heading">
            <span className="grow">{label}</span>
            <small>
              {value.toFixed(1)} of {(weight * scale).toFixed(1)}
            </small>
          </div>
          <Meter label={label} value={value} max={weight * scale} />
        </div>
      ))}
      {risk.floor_points > 0 && (
        <small>
          Raised by {score(risk.floor_points)}, because a model that gave way never scores below one that resisted
          everything.
        </small>
      )}
    </Card>
  );
}

const FIX_COLUMNS: Column<Summary['compliance']['fixes'][number]>[] = [
  [
    'Category',
    ({ category }) => <Link to={withQuery('results', { category, verdict: 'VULNERABLE' })}>{words(category)}</Link>,
  ],
  ['Findings', ({ vulnerable }) => count(vulnerable), 'number'],
  ['What to do', ({ fix }) => fix, 'text'],
];

function Fixes({ summary: { compliance } }: { summary: Summary }) {
  if (compliance.fixes.length === 0) return null;
  return (
    <Card title="How to fix it">
      <Table label="Fixes" columns={FIX_COLUMNS} rows={compliance.fixes} />
    </Card>
  );
}
