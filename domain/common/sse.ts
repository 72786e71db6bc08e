import { createParser, type EventSourceMessage } from 'eventsource-parser';

/** The server-sent events of a stream that has ended. The last one counts even without its blank line. */
export function parseEvents(stream: string): EventSourceMessage[] {
  const events: EventSourceMessage[] = [];
  createParser({ onEvent: (event) => events.push(event) }).feed(`${stream}\n\n`);
  return events;
}
