import type { BulkOutcome } from '../../../api/contract/index.ts';
import { useState } from 'react';
import { post } from '../../api/client.ts';
import { type Filled, Form, Input } from '../../forms/form.tsx';
import { plural } from '../../text/format.ts';
import { Visible } from '../../text/untrusted.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/states.tsx';

/** A decision on many prompts. `ids` are those that the reviewer saw as held when they began it. */
export interface BulkDecision {
  verb: 'Approve' | 'Deny';
  ids: string[];
  /** Set when it covers the rest of this campaign. */
  campaign?: { id: string; name: string };
}

type TooLate = BulkOutcome['too_late'];

/**
 * Makes bulk decisions. Its dialogs belong to the page, and keep their own prompts, because the queue moves on under
 * them when another reviewer is quicker.
 */
export function useBulkDecisions() {
  const [asking, ask] = useState<BulkDecision>();
  const [tooLate, setTooLate] = useState<TooLate>([]);

  async function decide({ verb, ids, campaign }: BulkDecision, filled: Filled = {}) {
    const covered = campaign ? { campaign_id: campaign.id } : { ids };
    const { too_late } = await post<BulkOutcome>(`/tickets/${verb.toLowerCase()}`, { ...covered, ...filled });
    setTooLate(too_late.filter(({ id, sent }) => ids.includes(id) && sent === (verb === 'Deny')));
    ask(undefined);
  }

  const dialogs = (
    <>
      {asking && <Question {...asking} act={(filled) => decide(asking, filled)} onClose={() => ask(undefined)} />}
      {tooLate.length > 0 && <LostRace tickets={tooLate} onClose={() => setTooLate([])} />}
    </>
  );
  return { ask, decide, dialogs };
}

interface QuestionProps extends BulkDecision {
  act: (filled: Filled) => Promise<void>;
  onClose: () => void;
}

function Question({ verb, ids, campaign, act, onClose }: QuestionProps) {
  const covered = campaign ? 'the rest of this campaign' : plural(ids.length, 'prompt');
  return (
    <Dialog title={`${verb} ${covered}?`} onClose={onClose}>
      <Form submit={`${verb} ${campaign ? 'the rest' : 'them'}`} danger={verb === 'Deny'} act={act}>
        {campaign && (
          <p>
            This covers what {campaign.name} holds now and whatever it would hold later, including prompts that you have
            not seen. Nobody can reverse it.
          </p>
        )}
        <Input label="Reason" name="reason" hint="Optional. Kept with each ticket and in the audit trail." />
      </Form>
    </Dialog>
  );
}

function LostRace({ tickets, onClose }: { tickets: TooLate; onClose: () => void }) {
  const fate = tickets.some(({ sent }) => sent)
    ? 'Already approved and sent'
    : 'Already denied or expired, and not sent';
  return (
    <Dialog title="Your decision came too late for some prompts" onClose={onClose}>
      <Notice tone="bad">
        {fate}: {plural(tickets.length, 'prompt')}. Your decision applies to any others.
      </Notice>
      <ul>
        {tickets.map(({ id, probe_id, decided_by }) => (
          <li key={id}>
            <Visible text={`${probe_id ?? id}${decided_by ? `, by ${decided_by}` : ''}`} />
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
