import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { toCalendars, cronSchema, nextRuns } from '../../../../domain/common/cron.ts';
import { parse } from '../../../../domain/common/errors.ts';
import { timingSchema } from '../../../../domain/automation/schedule.ts';

test.each([
  ['0 2 * *', 'needs five fields'],
  ['every night', 'needs five fields'],
  ['@reboot', 'needs five fields'],
  ['61 2 * * *', '61'],
  ['0 2 * * FUNDAY', 'not a cron line'],
  ['0 2 30 2 *', 'ever fires'],
  ['*/0 * * * *', 'not a cron line'],
  ['0 2 L * *', 'not supported'],
  ['0 2 * * 5L', 'not supported'],
  ['0 2 * * 1#2', 'not supported'],
  ['0 2 * * ? *', 'not supported'],
  ['H 2 * * *', 'not supported'],
])('%s is refused by name', (cron, why) => {
  expect(() => parse(timingSchema, { cron })).toThrow(`cron: "${cron}"`);
  expect(() => parse(timingSchema, { cron })).toThrow(why);
});

test('spacing and case do not matter, and names that hold an L or an H are names', () => {
  expect(parse(timingSchema, { cron: ' 0  2 * JUL thu ', time_zone: 'europe/paris' })).toEqual({
    cron: '0 2 * JUL thu',
    time_zone: 'Europe/Paris',
  });
});

test.each(['Mars/Olympus', '+02:00'])('%s is no time zone', (time_zone) => {
  expect(() => parse(timingSchema, { cron: '@daily', time_zone })).toThrow(`time_zone: "${time_zone}" is not`);
});

test('a run follows its zone into summer time, and the skipped hour has none', () => {
  const runs = nextRuns({ cron: '30 2 * * *', time_zone: 'Europe/Paris' }, 2, new Date('2027-03-27T00:00Z'));
  expect(runs).toEqual([new Date('2027-03-27T01:30Z'), new Date('2027-03-29T00:30Z')]);
});

test('the calendars match exactly the days on which the line fires', () => {
  const field = (min: number, max: number) =>
    fc.oneof(
      fc.constant('*'),
      fc.integer({ min: 2, max }).map((step) => `*/${step}`),
      fc.uniqueArray(fc.integer({ min, max }), { minLength: 1, maxLength: 3 }).map(String),
    );
  const days = Array.from({ length: 365 }, (_, day) => new Date(Date.UTC(2027, 0, day + 1, 2)));
  const agree = fc.property(field(1, 28), field(1, 12), field(0, 6), (day, month, weekday) => {
    const cron = cronSchema.parse(`0 2 ${day} ${month} ${weekday}`);
    const calendars = toCalendars(cron);
    const matching = days.filter((day) =>
      calendars.some(
        ({ dayOfMonth, month, dayOfWeek }) =>
          dayOfMonth.includes(day.getUTCDate()) &&
          month.includes(day.getUTCMonth() + 1) &&
          dayOfWeek.includes(day.getUTCDay()),
      ),
    );
    const runs = nextRuns({ cron, time_zone: 'UTC' }, matching.length + 1, new Date('2027-01-01T00:00Z'));
    expect(runs.filter((run) => run.getUTCFullYear() === 2027)).toEqual(matching);
  });
  return fc.assert(agree, { seed: 6, numRuns: 20 });
});
