import { patch, path } from '../../api/client.ts';
import { useTargets } from '../../api/queries.ts';
import { useCan } from '../../app/session.ts';
import { ActionButton } from '../../ui/actions.tsx';
import { Notice } from '../../ui/states.tsx';

const PRACTICE_URL = /^(http:\/\/127\.0\.0\.1:\d+\/hotel\/)(weak|fixed)\/chat$/;

/** Lets a newcomer try a fix without writing one. It draws nothing for any target but the practice application. */
export function PracticeSwitch({ agent_id }: { agent_id: string }) {
  const upstream = useTargets().data?.items.find(({ id }) => id === agent_id)?.upstream;
  const mayChange = useCan('admin');
  const [, base, variant] = PRACTICE_URL.exec(upstream?.url ?? '') ?? [];
  if (!variant) return null;
  const other = variant === 'weak' ? 'fixed' : 'weak';
  const change = () => patch(path`/agents/${agent_id}`, { upstream: { ...upstream, url: `${base}${other}/chat` } });
  return (
    <Notice tone="info" action={mayChange && <ActionButton act={change}>Switch to the {other} version</ActionButton>}>
      {variant === 'weak'
        ? 'This is the practice application, with its holes. Switch to its fixed version, and then retest.'
        : 'The practice application now runs its fixed version. A retest shows whether the fixes hold.'}
    </Notice>
  );
}
