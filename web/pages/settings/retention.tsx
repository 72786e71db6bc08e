import type { RetentionPreview } from '../../../api/contract/index.ts';
import { withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import { plural } from '../../text/format.ts';
import { Notice } from '../../ui/states.tsx';
import { useSettled } from '../scan/plan.tsx';

/** Says what keeping this many days would delete, before it is saved. */
export function RetentionEffect({ days }: { days: unknown }) {
  const isValid = typeof days === 'number' && days > 0 && days <= 36_500;
  const route = useSettled(isValid ? withQuery('/settings/retention', { days }) : '');
  const { data } = useGet<RetentionPreview>(route || null);
  if (!isValid || !data) return null;
  const { campaigns, results, other_tickets } = data;
  if (campaigns + other_tickets === 0) return <Notice tone="info">Nothing is old enough to be deleted yet.</Notice>;
  return (
    <Notice tone="warn">
      Once saved, this deletes {plural(campaigns, 'campaign')} with {plural(results, 'result')}
      {other_tickets > 0 && `, and ${plural(other_tickets, 'ticket')} outside campaigns`}. Their prompts, answers and
      files go for good, baselines included. Your targets' findings and the audit trail stay.
    </Notice>
  );
}
