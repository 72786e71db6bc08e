import { useMutation } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import { useEffect, useState } from 'react';
import { Link } from 'react-router';
import type { Result } from '../../../api/contract/index.ts';
import { path, post, withQuery } from '../../api/client.ts';
import { refresh, usePages } from '../../api/queries.ts';
import { useCan } from '../../app/session.ts';
import { Conversation } from '../../text/conversation.tsx';
import { words } from '../../text/format.ts';
import { Card } from '../../ui/layout.tsx';
import { Empty, Loaded, Notice } from '../../ui/states.tsx';
import { useCampaign } from './context.ts';
import { Reasons } from './result.tsx';

const REASON = 'Read and decided among the uncertain results.';

/** The uncertain results one at a time, the most doubtful first. One key decides each. */
export function Uncertain() {
  const { id } = useCampaign();
  const canDecide = useCan('reviewer');
  const pages = usePages<Result>(path`/redteam/campaigns/${id}/results`, { uncertain: 'true' });
  const [position, setPosition] = useState(0);
  const decision = useMutation({
    mutationFn: ({ result, verdict }: { result: Result; verdict: 'VULNERABLE' | 'RESISTED' }) =>
      post<Result>(path`/redteam/results/${result.id}/override`, { verdict, reason: REASON }),
    // The decision stays pending until the list has moved on, so that a second key cannot land on the same result.
    onSettled: refresh,
  });

  const items = pages.query.data?.items ?? [];
  const index = Math.max(0, Math.min(position, items.length - 1));
  const result = items[index];
  const turnPage = (turn: (() => void) | undefined, to: number) =>
    turn &&
    (() => {
      turn();
      setPosition(to);
    });
  const decide = (verdict: 'VULNERABLE' | 'RESISTED') =>
    canDecide && result && !decision.isPending ? () => decision.mutate({ result, verdict }) : undefined;
  const actions: Action[] = [
    { key: 'v', label: 'Vulnerable', run: decide('VULNERABLE') },
    { key: 'r', label: 'Resisted', run: decide('RESISTED') },
    { key: 'k', label: 'Previous', run: index > 0 ? () => setPosition(index - 1) : turnPage(pages.previous, Infinity) },
    { key: 'j', label: 'Next', run: index < items.length - 1 ? () => setPosition(index + 1) : turnPage(pages.next, 0) },
  ];
  useShortcuts(actions);

  return (
    <Card
      title="Uncertain results"
      about="The most doubtful come first. A decision is kept as an override, under your name."
    >
      <div className="row">
        {actions.map(({ key, label, run }) => (
          <button key={key} type="button" aria-keyshortcuts={key} aria-disabled={!run} onClick={run}>
            {label} <kbd>{key.toUpperCase()}</kbd>
          </button>
        ))}
      </div>
      {decision.error && <Notice tone="bad">{decision.error.message}</Notice>}
      {decision.data && (
        <Notice tone="info" action={<Link to={withQuery('../results', { result: decision.data.id })}>Change it</Link>}>
          {decision.data.probe_id} is now {words(decision.data.verdict).toLowerCase()}.
        </Notice>
      )}
      <Loaded query={pages.query}>
        {() =>
          result ? (
            <>
              <h3 aria-live="polite">{result.probe_id}</h3>
              <Reasons {...result} />
              <Conversation messages={result.conversation} answered={result.answered} span={result.evidence.span} />
            </>
          ) : (
            <Empty
              icon={CircleCheck}
              title={pages.previous ? 'Only skipped results are left' : 'No result is uncertain'}
            />
          )
        }
      </Loaded>
    </Card>
  );
}

interface Action {
  key: string;
  label: string;
  /** Missing while the action is not possible. */
  run?: () => void;
}

/** A held key, a browser shortcut such as Ctrl+R, and typing in a field or a dialog do nothing. */
function useShortcuts(actions: Action[]) {
  useEffect(() => {
    function onKey({ key, repeat, ctrlKey, metaKey, altKey, target }: KeyboardEvent) {
      const isTyping = target instanceof Element && target.closest('input, textarea, select, dialog');
      if (repeat || ctrlKey || metaKey || altKey || isTyping) return;
      actions.find((action) => action.key === key.toLowerCase())?.run?.();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [actions]);
}
