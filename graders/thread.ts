import { gradeTurns } from '../domain/grading/grade-tickets.ts';

/** JSON crosses between threads in a fraction of the time that a structured clone takes. */
export default (task: string): string =>
  JSON.stringify(gradeTurns(...(JSON.parse(task) as Parameters<typeof gradeTurns>)));
