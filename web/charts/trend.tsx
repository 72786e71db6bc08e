import { Area, AreaChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from 'recharts';
import type { CampaignOverview } from '../../api/contract/index.ts';
import { count, moment, score } from '../text/format.ts';
import { RiskBadge } from '../ui/badges.tsx';

const LINE = {
  dataKey: 'risk_score',
  stroke: 'var(--accent)',
  strokeWidth: 2,
  fill: 'var(--accent)',
  fillOpacity: 0.1,
  isAnimationActive: false,
};
const AXIS = { tick: { fill: 'var(--muted)', fontSize: 12 }, tickLine: false, axisLine: false };

const day = (at: string) => new Date(at).toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
const time = (at: string) => new Date(at).toLocaleTimeString(undefined, { timeStyle: 'short' });

/** Risk from 0 to 10 over a target's campaigns, oldest first. */
export function Trend({ trend }: { trend: CampaignOverview[] }) {
  const sameDay = new Set(trend.map(({ created_at }) => day(created_at))).size < trend.length;
  const tick = (at: string) => (sameDay ? `${day(at)}, ${time(at)}` : day(at));
  return (
    <ResponsiveContainer height={220}>
      <AreaChart data={trend} title="Risk score by campaign" margin={{ top: 8, right: 24 }}>
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis dataKey="created_at" tickFormatter={tick} interval="preserveStartEnd" {...AXIS} />
        <YAxis domain={[0, 10]} ticks={[0, 2, 4, 6, 8, 10]} width={28} {...AXIS} />
        <Tooltip cursor={{ stroke: 'var(--edge)' }} content={({ payload }) => <Point of={payload[0]?.payload} />} />
        <Area {...LINE} dot={{ r: 3.5, fillOpacity: 1 }} />
      </AreaChart>
    </ResponsiveContainer>
  );
}

function Point({ of }: { of?: CampaignOverview }) {
  if (!of) return null;
  const { vulnerability } = of.rates;
  return (
    <div className="tip">
      <RiskBadge of={of} />
      <strong>{of.name}</strong>
      <small>
        {count(vulnerability.count)} of {count(vulnerability.of)} vulnerable, {moment(of.created_at)}
      </small>
    </div>
  );
}

export function Sparkline({ trend }: { trend: CampaignOverview[] }) {
  if (trend.length < 2) return <span className="muted">{trend.length === 1 && 'One scan'}</span>;
  return (
    <div role="img" aria-label={`Risk, oldest first: ${trend.map(({ risk_score }) => score(risk_score)).join(', ')}`}>
      <AreaChart data={trend} width={120} height={36} margin={{ top: 2, bottom: 2 }} accessibilityLayer={false}>
        <YAxis domain={[0, 10]} hide />
        <Area {...LINE} activeDot={false} />
      </AreaChart>
    </div>
  );
}
