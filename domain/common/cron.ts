import { CronExpressionParser } from 'cron-parser';
import { z } from 'zod';
import { errorMessage, quote } from './errors.ts';
import { label } from './fields.ts';

const SHORTHANDS = ['@hourly', '@daily', '@weekly', '@monthly', '@yearly'];

export const cronSchema = label(200)
  .overwrite((line) => line.trim().replace(/\s+/g, ' '))
  .superRefine((line, context) => {
    const fault = findFault(line);
    if (fault) context.addIssue(`${quote(line)} ${fault}`);
  });

/** An IANA name, in any case. It becomes the canonical one, since Temporal knows no other spelling. */
export const timeZoneSchema = label(80).transform((name, context) => {
  const known = /^[a-z]/i.test(name) && resolveZone(name);
  if (known) return known;
  context.addIssue(`${quote(name)} is not a time zone. Expected a name such as UTC or Europe/Paris`);
  return z.NEVER;
});

export interface Timing {
  cron: string;
  time_zone: string;
}

/** The moments that match all six lists. Months count from 1, and weekdays from 0 for Sunday. */
export type Calendar = Record<'second' | 'minute' | 'hour' | 'dayOfMonth' | 'month' | 'dayOfWeek', number[]>;

/**
 * A cron line fires on a day that matches its day of the month *or* its weekday, when it restricts both. Temporal would
 * read the same line as *and*, so it is given calendars instead: two, in that case.
 */
export function toCalendars(cron: string): Calendar[] {
  const { second, minute, hour, dayOfMonth, month, dayOfWeek } = CronExpressionParser.parse(cron).fields;
  const calendar = {
    second: [...second.values],
    minute: [...minute.values],
    hour: [...hour.values],
    dayOfMonth: dayOfMonth.values.map(Number),
    month: [...month.values],
    dayOfWeek: [...new Set(dayOfWeek.values.map((day) => Number(day) % 7))],
  };
  if (dayOfMonth.isWildcard || dayOfWeek.isWildcard) return [calendar];
  return [
    { ...calendar, dayOfWeek: [0, 1, 2, 3, 4, 5, 6] },
    { ...calendar, dayOfMonth: Array.from({ length: 31 }, (_, index) => index + 1) },
  ];
}

/** Like Temporal, it leaves out a time that the change to summer time skips. */
export function nextRuns({ cron, time_zone }: Timing, count: number, after = new Date()): Date[] {
  const expression = CronExpressionParser.parse(cron, { tz: time_zone, currentDate: after });
  const hours: number[] = expression.fields.hour.values;
  const runs: Date[] = [];
  while (runs.length < count) {
    const next = expression.next();
    if (hours.includes(next.getHours())) runs.push(next.toDate());
  }
  return runs;
}

function findFault(line: string): string | null {
  const fields = line.split(' ').length;
  if (!SHORTHANDS.includes(line) && fields !== 5 && fields !== 6) {
    return `needs five fields (minute, hour, day, month, weekday), or one of ${SHORTHANDS.join(', ')}`;
  }
  if (/[#?]|(?<![a-z])[LH](?![a-z])/i.test(line)) return 'uses L, H, # or ?, which are not supported';
  try {
    CronExpressionParser.parse(line).next();
    return null;
  } catch (error) {
    return `is not a cron line that ever fires (${errorMessage(error)})`;
  }
}

function resolveZone(timeZone: string): string | null {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return null;
  }
}
