import type { GradingTask } from '../domain/grading/grader.ts';
import { evaluate } from '../domain/grading/rules/evaluate.ts';

/** JSON crosses between threads in a fraction of the time that a structured clone takes. */
export default (task: string): string => JSON.stringify(evaluate(JSON.parse(task) as GradingTask));
