import type { GradingTask } from '../domain/grading/grader.ts';
import { evaluate } from '../domain/grading/rules/evaluate.ts';
import { applyTap } from '../domain/grading/rules/tapped.ts';

/** Grades a list of tasks. JSON crosses between threads in a fraction of the time that a structured clone takes. */
export default (json: string): string =>
  JSON.stringify((JSON.parse(json) as GradingTask[]).map((task) => applyTap(task, evaluate(task))));
