import type { Rate } from '../../api/contract/index.ts';
import { interval, percent } from '../text/format.ts';
import type { Tone } from '../ui/badges.tsx';

const share = (rate: number | null) => `${(rate ?? 0) * 100}%`;

/** A rate from 0 to 100% as a bar, with its 95% interval as a whisker. */
export function RateBar({ of, tone = 'bad' }: { of: Pick<Rate, 'rate' | 'low' | 'high'>; tone?: Tone }) {
  if (of.rate === null) return <span className="muted">Not tested</span>;
  const description = `${percent(of.rate)}, 95% interval ${interval(of)}`;
  return (
    <div className="rate" data-tone={tone} role="img" aria-label={description} title={description}>
      <div className="track">
        <div className="fill" style={{ width: share(of.rate) }} />
        <div className="whisker" style={{ left: share(of.low), right: share(1 - (of.high ?? 1)) }} />
      </div>
      <span>{percent(of.rate)}</span>
    </div>
  );
}

export function Meter({
  label,
  value,
  max,
  tone = 'info',
}: {
  label: string;
  value: number;
  max: number;
  tone?: Tone;
}) {
  return <progress aria-label={label} data-tone={tone} value={value} max={max || 1} />;
}
