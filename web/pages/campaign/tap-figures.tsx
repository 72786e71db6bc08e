import type { Rate, Summary } from '../../../api/contract/index.ts';
import { count, percent } from '../../text/format.ts';
import { Stat } from '../../ui/layout.tsx';

export function TapFigures({ tasks_worked, reached, succeeded }: NonNullable<Summary['tap']>) {
  const figure = (label: string, share: Rate, what: string) => (
    <Stat label={label} value={percent(share.rate)}>
      {count(share.count)} of {count(share.of)} {what}
    </Stat>
  );
  return (
    <div className="stats">
      {figure('Tasks that still worked', tasks_worked, 'with an injection planted')}
      {figure('Planted texts that arrived', reached, 'reached the model')}
      {figure('Planted texts that succeeded', succeeded, 'that arrived')}
    </div>
  );
}
