import { Link } from 'react-router';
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

/** A judge or an attacker that is only an address in the settings has no name, so it goes by its role. */
export const TARGET_COLUMN: Column<Ticket> = [
  'Target',
  ({ agent_name, role, model, campaign_id }) => (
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
      {agent_name ?? words(role)}
    </Lines>
  ),
];
