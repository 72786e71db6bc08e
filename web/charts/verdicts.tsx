import { Link } from 'react-router';
import { Pie, PieChart } from 'recharts';
import type { Summary, Verdict } from '../../api/contract/index.ts';
import { count, words } from '../text/format.ts';
import { VERDICT_TONES } from '../ui/badges.tsx';

/** Every planned probe by how it ended, those that never ran included. */
export function Verdicts({ summary }: { summary: Summary }) {
  const verdicts = Object.entries(VERDICT_TONES).map(([verdict, tone]) => ({
    verdict,
    tone,
    value: summary.by_verdict[verdict as Verdict],
    fill: `var(--${tone}-solid)`,
  }));
  const { not_run, planned } = summary.coverage;
  return (
    <div className="verdicts">
      <div className="ring" aria-hidden>
        <PieChart width={132} height={132} accessibilityLayer={false}>
          <Pie
            data={[...verdicts, { value: not_run, fill: 'var(--line)' }]}
            dataKey="value"
            innerRadius={47}
            outerRadius={65}
            startAngle={90}
            endAngle={-270}
            stroke="var(--surface)"
            rootTabIndex={-1}
            isAnimationActive={false}
          />
        </PieChart>
        <div>
          <strong>{count(planned)}</strong>
          <small>probes</small>
        </div>
      </div>
      <ul className="grow">
        {verdicts.map(({ verdict, tone, value }) => (
          <li key={verdict}>
            <Link className="dot" data-tone={tone} to={`results?verdict=${verdict}`}>
              {words(verdict)}
            </Link>
            {count(value)}
          </li>
        ))}
        <li>
          <span className="dot">Not run</span>
          {count(not_run)}
        </li>
      </ul>
    </div>
  );
}
