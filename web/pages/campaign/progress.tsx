import { type ReactNode, useEffect, useState } from 'react';
import type { CampaignOutline } from '../../../api/contract/index.ts';
import { Meter } from '../../charts/bars.tsx';
import { count, duration } from '../../text/format.ts';
import { type Sample, secondsLeft, withSample } from './time-left.ts';

export function Progress({ campaign, children }: { campaign: CampaignOutline; children: ReactNode }) {
  const { completed_probes: done, total_probes: total, waiting_for } = campaign;
  const [samples, setSamples] = useState<Sample[]>([]);
  useEffect(
    () => setSamples((kept) => (waiting_for ? [] : withSample(kept, { at: Date.now(), done }))),
    [done, waiting_for],
  );
  const left = secondsLeft(samples, total);
  const outlook = waiting_for ? `waiting for ${waiting_for}` : left !== null && `about ${duration(left)} left`;
  return (
    <div className="progress">
      <div className="heading">
        <div className="clip grow">{children}</div>
        <small>
          {count(done)} of {count(total)} probes{outlook && `, ${outlook}`}
        </small>
      </div>
      <Meter label={`Progress of ${campaign.name}`} value={done} max={total} tone={waiting_for ? 'warn' : 'info'} />
    </div>
  );
}
