import { type Prediction, toProbabilities } from '../../domain/ml/predictions.ts';
import type { SettledTicket } from '../../domain/traffic/ticket.ts';
import type { RunContext } from '../engine.ts';
import type { MlConfig } from './plan.ts';

/** A batch was denied or failed, so the attack that needed it cannot go on. */
export class Unanswered extends Error {
  readonly ticket: SettledTicket;

  constructor(ticket: SettledTicket) {
    super(`Ticket ${ticket.id} has no answer.`);
    this.ticket = ticket;
  }
}

/**
 * One attack's way to a `predict` target, a ticket for each batch. Batches have no turn, so a rerun finds its tickets by
 * their content, and can never be given the answer to other rows.
 */
export function openEndpoint({ campaign, submit }: RunContext<MlConfig, unknown>, probe_id: string) {
  const { batch_size, dataset } = campaign.config;
  const ticketIds: string[] = [];

  function send(rows: number[][]): Promise<SettledTicket> {
    const instances = rows.map((row) => row.map(shortened));
    return submit({ probe_id, request: { messages: [{ role: 'user', content: JSON.stringify({ instances }) }] } });
  }

  return {
    ticketIds,
    async predict(rows: number[][]): Promise<number[][]> {
      const starts = Array.from({ length: Math.ceil(rows.length / batch_size) }, (_, index) => index * batch_size);
      const tickets = await Promise.all(starts.map((start) => send(rows.slice(start, start + batch_size))));
      for (const { id } of tickets) ticketIds.push(id);
      return tickets.flatMap((ticket) => {
        if (!ticket.answer) throw new Unanswered(ticket);
        const { predictions } = JSON.parse(ticket.answer.text) as { predictions: Prediction[] };
        return toProbabilities(predictions, dataset.classes);
      });
    },
  };
}

/** Drops the noise that scaling leaves in the last digits. */
const shortened = (value: number) => (Number.isInteger(value) ? value : Number(value.toPrecision(10)));
