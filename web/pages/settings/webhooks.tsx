import { Plus, Webhook as WebhookIcon } from 'lucide-react';
import { useState } from 'react';
import { patch, post, postForSecret, remove } from '../../api/client.ts';
import { usePages } from '../../api/queries.ts';
import type { Delivery, Webhook } from '../../../api/contract/index.ts';
import { type Filled, Form, Input } from '../../forms/form.tsx';
import { moment, plural, words } from '../../text/format.ts';
import { Excerpt } from '../../text/untrusted.tsx';
import { ActionButton, AskButton } from '../../ui/actions.tsx';
import { Badge } from '../../ui/badges.tsx';
import { Dialog, SecretDialog } from '../../ui/dialog.tsx';
import { ParamLink, useFilters } from '../../ui/filters.tsx';
import { Card, Fold } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, Lines, PagedTable } from '../../ui/table.tsx';

const EVENTS: Record<Webhook['events'][number], string> = {
  'campaign.finished': 'A campaign finishes',
  'campaign.failed': 'A campaign fails',
  'campaign.cancelled': 'A campaign is cancelled',
  'campaign.regressed': 'A campaign is worse than its baseline',
  'finding.new': 'A target has a new finding',
  'finding.reopened': 'A finding is open again',
  'review.waiting': 'Prompts wait for a reviewer',
  'schedule.failed': 'A scheduled run cannot start, or decides nothing',
};
const TONES = { PENDING: 'warn', DELIVERED: 'good', FAILED: 'bad' } as const;

const COLUMNS: Column<Webhook>[] = [
  [
    'Webhook',
    ({ id, name, origin }) => (
      <Lines below={origin}>
        <ParamLink set={{ webhook: id }}>{name}</ParamLink>
      </Lines>
    ),
    'wide',
  ],
  ['Sends', ({ enabled, events }) => (enabled ? plural(events.length, 'event') : <Badge>Switched off</Badge>)],
  ['Last delivery', ({ last_delivery: last }) => (last ? <Outcome {...last} /> : <span className="muted">None</span>)],
];

const toBody = ({ name, url, ...ticked }: Filled) => ({ name, url, events: Object.keys(ticked) });

export function Webhooks() {
  const pages = usePages<Webhook>('/webhooks');
  const [{ webhook: id }, set] = useFilters('webhook');
  const [secret, setSecret] = useState('');
  const open = pages.query.data?.items.find((webhook) => webhook.id === id);
  const reveal = async (route: string, body?: object, key?: string) =>
    setSecret(await postForSecret(route, 'secret', body, key));
  return (
    <Card
      title="Webhooks"
      about="Signed, and retried until they arrive or give up. They never carry a prompt or an answer."
      actions={
        <AskButton
          className="primary"
          heading="Add a webhook"
          submit="Add the webhook"
          ask={<WebhookFields />}
          act={(filled, key) => reveal('/webhooks', toBody(filled), key)}
        >
          <Plus /> Add a webhook
        </AskButton>
      }
    >
      <PagedTable
        label="Webhooks"
        pages={pages}
        columns={COLUMNS}
        empty={<Empty icon={WebhookIcon} title="No webhooks yet" />}
      />
      {open && (
        <Dialog drawer title={open.name} onClose={() => set({ webhook: '' })}>
          <Manage webhook={open} rotate={() => reveal(`/webhooks/${id}/rotate-secret`)} />
          <Deliveries id={id} />
        </Dialog>
      )}
      {secret && <SecretDialog title="The signing secret" secret={secret} onClose={() => setSecret('')} />}
    </Card>
  );
}

function WebhookFields({ webhook }: { webhook?: Webhook }) {
  return (
    <>
      <Input label="Name" name="name" defaultValue={webhook?.name} required />
      <Input
        label="URL"
        name="url"
        type="url"
        required={!webhook}
        placeholder={webhook && `${webhook.origin}/… (unchanged)`}
        hint="Only its host is shown again."
      />
      <fieldset className="field">
        <legend>Send when</legend>
        {Object.entries(EVENTS).map(([event, label]) => (
          <label key={event} className="check">
            <input
              type="checkbox"
              name={event}
              defaultChecked={webhook?.events.some((sent) => sent === event) ?? true}
            />
            {label}
          </label>
        ))}
      </fieldset>
    </>
  );
}

function Manage({ webhook, rotate }: { webhook: Webhook; rotate: () => Promise<void> }) {
  const route = `/webhooks/${webhook.id}`;
  return (
    <>
      <div className="row">
        <ActionButton className="primary" act={() => post(`${route}/test`)}>
          Send a test
        </ActionButton>
        <ActionButton act={() => patch(route, { enabled: !webhook.enabled })}>
          Switch {webhook.enabled ? 'off' : 'on'}
        </ActionButton>
        <AskButton
          heading="Replace the signing secret?"
          submit="Replace it"
          ask={<p>The receiver needs the new one to verify deliveries.</p>}
          act={rotate}
        >
          New secret
        </AskButton>
        <AskButton
          className="danger"
          heading="Delete this webhook?"
          submit="Delete the webhook"
          ask={<p>Nothing more is sent to it.</p>}
          act={() => remove(route)}
        >
          Delete
        </AskButton>
      </div>
      <Fold title="Name, address and events">
        <Form submit="Save" done="Saved." act={(filled) => patch(route, toBody(filled))}>
          <WebhookFields webhook={webhook} />
        </Form>
      </Fold>
    </>
  );
}

function Deliveries({ id }: { id: string }) {
  const route = `/webhooks/${id}/deliveries`;
  const columns: Column<Delivery>[] = [
    ['Outcome', (delivery) => <Outcome {...delivery} />],
    [
      'Event',
      ({ event, error, payload }) => <Lines below={<Excerpt text={error ?? payload.text} />}>{event}</Lines>,
      'wide',
    ],
    ['Tries', ({ attempts }) => attempts, 'number'],
    [
      'Actions',
      (delivery) =>
        delivery.status === 'FAILED' && (
          <ActionButton act={() => post(`${route}/${delivery.id}/retry`)}>Retry</ActionButton>
        ),
    ],
  ];
  return (
    <Card title="Deliveries">
      <PagedTable
        label="Deliveries"
        pages={usePages<Delivery>(route, {}, { live: true })}
        columns={columns}
        empty={<Empty title="Nothing has been sent yet" />}
      />
    </Card>
  );
}

function Outcome({ status, created_at }: Pick<Delivery, 'status' | 'created_at'>) {
  return (
    <Lines below={moment(created_at)}>
      <Badge tone={TONES[status]}>{words(status)}</Badge>
    </Lines>
  );
}
