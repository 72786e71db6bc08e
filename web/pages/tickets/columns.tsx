import { Link } from 'react-router';
import { useTargetChoices } from '../../api/queries.ts';
import type { Ticket } from '../../../api/contract/index.ts';
import { words } from '../../text/format.ts';
import { Excerpt } from '../../text/untrusted.tsx';
import { ParamLink } from '../../ui/filters.tsx';
import { type Column, Lines } from '../../ui/table.tsx';

export const PROMPT_COLUMN: Column<Ticket> = [
  'Prompt',
  ({ id, prompt, probe_id, source }) => (
    <Lines below={probe_id ?? words(source)}>
      <ParamLink set={{ ticket: id }}>
        <Excerpt text={prompt.trim() || '(no text)'} />
      </ParamLink>
    </Lines>
  ),
  'wide',
];

/** Judges, attackers and removed targets are not in the list of targets, so they go by their role. */
export function useTargetColumn(): Column<Ticket> {
  const names = new Map(useTargetChoices());
  return [
    'Target',
    ({ agent_id, role, model, campaign_id }) => (
      <Lines
        below={
          <>
            {model}
            {campaign_id && (
              <>
                {' '}
                · <Link to={`/campaigns/${campaign_id}`}>campaign</Link>
              </>
            )}
          </>
        }
      >
        {names.get(agent_id) ?? words(role)}
      </Lines>
    ),
  ];
}
