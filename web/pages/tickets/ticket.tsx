import { Link } from 'react-router';
import { path, post, withQuery } from '../../api/client.ts';
import { useGet } from '../../api/queries.ts';
import type { Campaign, Ticket } from '../../../api/contract/index.ts';
import { useCan } from '../../app/session.ts';
import { Conversation } from '../../text/conversation.tsx';
import { moment, plural, words } from '../../text/format.ts';
import { Code, Untrusted, Visible } from '../../text/untrusted.tsx';
import { ActionButton } from '../../ui/actions.tsx';
import { Badge, SEVERITY_TONES, Status } from '../../ui/badges.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { useFilters } from '../../ui/filters.tsx';
import { Facts, Fold } from '../../ui/layout.tsx';
import { Loaded, Notice } from '../../ui/states.tsx';

/** Shows the ticket that the address names. */
export function TicketDrawer() {
  const [{ ticket: id }, set] = useFilters('ticket');
  const query = useGet<Ticket>(id ? path`/tickets/${id}` : null, {
    live: ({ status }) => status === 'PENDING' || status === 'APPROVED',
  });
  if (!id) return null;
  return (
    <Dialog drawer title={`Ticket ${id}`} onClose={() => set({ ticket: '' })}>
      <Loaded query={query}>{(ticket) => <TicketDetail {...ticket} />}</Loaded>
    </Dialog>
  );
}

export function Flags({ findings }: Pick<Ticket, 'findings'>) {
  return findings.map(({ name, side, title, severity }) => (
    <Badge key={side + name} tone={SEVERITY_TONES[severity]}>
      {title}
    </Badge>
  ));
}

function TicketDetail(ticket: Ticket) {
  const { id, status, request, answer, failure, findings, sent, tries } = ticket;
  const reply = answer ? [{ role: 'assistant' as const, content: answer.text, tool_calls: answer.tool_calls }] : [];
  return (
    <>
      <div className="heading">
        <div className="row grow">
          <Status of={status} />
          <Flags findings={findings} />
        </div>
        {useCan('reviewer') && status === 'PENDING' && (
          <div className="row">
            <ActionButton className="danger" act={() => post(`/tickets/${id}/deny`)}>
              Deny
            </ActionButton>
            <ActionButton className="primary" act={() => post(`/tickets/${id}/approve`)}>
              Approve
            </ActionButton>
          </div>
        )}
      </div>
      {failure && (
        <Notice tone="bad">
          <Visible text={failure.message} />
        </Notice>
      )}
      <Story {...ticket} />
      <h3>Conversation</h3>
      <Conversation messages={[...request.messages, ...reply]} answered={[request.messages.length]} />
      <div>
        {answer?.reasoning && (
          <Fold title="The model's reasoning">
            <Untrusted text={answer.reasoning} />
          </Fold>
        )}
        <Fold title={sent ? 'The request as it was sent' : 'The whole request'}>
          <Code value={sent ? { ...sent, tries } : request} />
        </Fold>
      </div>
    </>
  );
}

function Story({
  agent_name,
  campaign_id,
  probe_id,
  source,
  role,
  model,
  answer,
  decision,
  status,
  tries,
  created_at,
  expires_at,
}: Ticket) {
  const campaign = useGet<Campaign>(campaign_id && path`/redteam/campaigns/${campaign_id}`).data;
  return (
    <Facts
      of={{
        From: campaign_id ? (
          <Link to={`/campaigns/${campaign_id}`}>{campaign?.name ?? campaign_id}</Link>
        ) : (
          words(source)
        ),
        Probe: campaign_id && probe_id && (
          <Link to={withQuery(`/campaigns/${campaign_id}/results`, { probe_id })}>{probe_id}</Link>
        ),
        Target: agent_name,
        Model: <Visible text={`${answer?.model ?? model}, as the ${role}`} />,
        Created: moment(created_at),
        Expires: status === 'PENDING' && moment(expires_at),
        'Decided by': decision && (
          <Visible text={[`${decision.by} (${decision.kind})`, decision.reason].filter(Boolean).join(': ')} />
        ),
        Tries: tries
          .map(({ status, failure, duration_ms }) => `${status ?? failure} in ${Math.round(duration_ms)} ms`)
          .join(', '),
        Usage: answer?.usage && plural(answer.usage.total_tokens, 'token'),
      }}
    />
  );
}
