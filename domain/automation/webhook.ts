import { z } from 'zod';
import { label } from '../common/fields.ts';

export const WEBHOOK_EVENTS = [
  'campaign.finished',
  'campaign.failed',
  'campaign.cancelled',
  'campaign.regressed',
  'finding.new',
  'finding.reopened',
  'review.waiting',
  'schedule.failed',
] as const;
export type WebhookEvent = (typeof WEBHOOK_EVENTS)[number];

const fields = {
  name: label(),
  /** Unlike a base URL, it keeps its trailing slash. */
  url: label(2000)
    .check(z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' }))
    .refine((url) => !URL.parse(url)?.username && !URL.parse(url)?.password, 'must not contain a user or a password'),
  events: z.array(z.enum(WEBHOOK_EVENTS)).min(1).max(WEBHOOK_EVENTS.length),
  enabled: z.boolean(),
};

export const webhookInputSchema = z.strictObject({
  ...fields,
  events: fields.events.default([...WEBHOOK_EVENTS]),
  enabled: fields.enabled.default(true),
});
export type WebhookInput = z.output<typeof webhookInputSchema>;

export const webhookChangeSchema = z.strictObject(fields).partial();

/** A webhook as the API shows it. The rest of its URL is kept back, since for chat services it is the credential. */
export interface Webhook {
  id: string;
  name: string;
  origin: string;
  events: WebhookEvent[];
  enabled: boolean;
  last_delivery: Pick<Delivery, 'status' | 'error' | 'created_at'> | null;
  created_at: Date;
}

/** Something that webhooks are told. It holds no prompt and no answer. */
export interface Notice {
  event: WebhookEvent | 'ping';
  /** The id of the campaign, finding, schedule or target that it is about. */
  subject: string;
  /** One sentence for people. */
  text: string;
  data: object;
}

export interface Delivery {
  id: string;
  webhook_id: string;
  event: Notice['event'];
  subject: string;
  payload: ReturnType<typeof toPayload>;
  status: 'PENDING' | 'DELIVERED' | 'FAILED';
  attempts: number;
  http_status: number | null;
  error: string | null;
  next_attempt_at: Date | null;
  created_at: Date;
}

/** Chat services show `text` as it is, so it loses the brackets with which a name could become a link or a mention. */
export const toPayload = ({ event, text, data }: Notice, at: Date) => ({
  type: event,
  timestamp: at.toISOString(),
  text: text.replace(/[<[]/g, '(').replace(/[>\]]/g, ')'),
  data,
});

/** The wait after each failed attempt, in seconds. Together they last about a day. */
export const RETRY_SECONDS = [2, 30, 300, 1800, 7200, 21_600, 57_600];
