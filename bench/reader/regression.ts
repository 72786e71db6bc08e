import { sigmoid } from '../../domain/grading/reader/read.ts';

/** One labelled example, with the columns in which it is not zero. */
export interface Row {
  columns: Int32Array;
  values: Float32Array;
  label: boolean;
  weight: number;
}

const STEPS = 80;
const HISTORY = 8;

/** Logistic regression with an L2 penalty, by L-BFGS from zero, so that the same rows always give the same weights. */
export function fitRegression(rows: Row[], size: number, penalty: number): Float64Array {
  let weights = new Float64Array(size);
  let current = measureLoss(rows, weights, penalty);
  const history: Change[] = [];
  for (let step = 0; step < STEPS; step++) {
    const direction = chooseDirection(current.gradient, history);
    const slope = dot(direction, current.gradient);
    if (slope < 1e-8) break;
    // Halve the step until the loss falls by enough.
    for (let length = 1; ; length /= 2) {
      const moved = addScaled(weights.slice(), direction, -length);
      const next = measureLoss(rows, moved, penalty);
      if (next.loss > current.loss - 1e-4 * length * slope) continue;
      history.unshift({
        weights: addScaled(moved.slice(), weights, -1),
        gradient: addScaled(next.gradient.slice(), current.gradient, -1),
      });
      history.splice(HISTORY);
      [weights, current] = [moved, next];
      break;
    }
  }
  return weights;
}

function measureLoss(rows: Row[], weights: Float64Array, penalty: number) {
  const gradient = weights.map((weight) => penalty * weight);
  let loss = dot(weights, gradient) / 2;
  for (const { columns, values, label, weight } of rows) {
    let score = 0;
    for (let i = 0; i < columns.length; i++) score += (weights[columns[i] ?? 0] ?? 0) * (values[i] ?? 0);
    loss += weight * Math.log1p(Math.exp(label ? -score : score));
    const error = weight * (sigmoid(score) - Number(label));
    for (let i = 0; i < columns.length; i++) {
      const column = columns[i] ?? 0;
      gradient[column] = (gradient[column] ?? 0) + error * (values[i] ?? 0);
    }
  }
  return { loss, gradient };
}

/** How the weights and the gradient changed in one step. */
interface Change {
  weights: Float64Array;
  gradient: Float64Array;
}

/** The gradient, corrected for the curvature that the latest steps have shown (the two-loop recursion). */
function chooseDirection(gradient: Float64Array, history: Change[]): Float64Array {
  let direction = gradient.slice();
  const steps = history.map((change) => {
    const curvature = dot(change.weights, change.gradient);
    const share = dot(change.weights, direction) / curvature;
    addScaled(direction, change.gradient, -share);
    return { change, curvature, share };
  });
  const [latest] = steps;
  const scale = latest ? latest.curvature / dot(latest.change.gradient, latest.change.gradient) : 1;
  direction = direction.map((value) => value * scale);
  for (const { change, curvature, share } of steps.reverse()) {
    addScaled(direction, change.weights, share - dot(change.gradient, direction) / curvature);
  }
  return direction;
}

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] ?? 0) * (b[i] ?? 0);
  return sum;
}

/** Changes `to` in place. */
function addScaled<To extends Float64Array>(to: To, from: Float64Array, factor: number): To {
  for (let i = 0; i < to.length; i++) to[i] = (to[i] ?? 0) + factor * (from[i] ?? 0);
  return to;
}
