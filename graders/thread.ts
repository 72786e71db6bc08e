import type { GradingTask } from '../domain/grading/grader.ts';
import { evaluate } from '../domain/grading/rules/evaluate.ts';
import { applyTap } from '../domain/grading/rules/tapped.ts';

/** JSON crosses between threads in a fraction of the time that a structured clone takes. */
export default (json: string): string => {
  const task = JSON.parse(json) as GradingTask;
  return JSON.stringify(applyTap(task, evaluate(task)));
};
