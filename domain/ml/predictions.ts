import { badInput, quote } from '../common/errors.ts';
import { classKey } from './table.ts';

export type Prediction = number | string | boolean | number[];

/**
 * Reads an endpoint's predictions as a probability for each class. It takes a label, a class's index where the labels
 * are words, a row of probabilities, or the probability of the second of two classes.
 */
export function toProbabilities(predictions: Prediction[], classes: string[]): number[][] {
  const keys = classes.map(classKey);
  const areWords = keys.every((key) => Number.isNaN(Number(key)));
  return predictions.map((prediction) => {
    const value = Array.isArray(prediction) && prediction.length === 1 ? prediction[0]! : prediction;
    if (Array.isArray(value)) return checked(value, classes.length);
    const index = areWords && typeof value !== 'string' ? Number(value) : keys.indexOf(classKey(String(value)));
    if (index in classes) return classes.map((_, each) => Number(each === index));
    if (typeof value === 'number' && classes.length === 2 && value > 0 && value < 1) return [1 - value, value];
    throw badInput(`The endpoint answered ${quote(String(value))}, which is none of the table's labels.`);
  });
}

/** Rounding each of them to one digit can move the sum this far. */
const SUM_TOLERANCE = 0.21;

function checked(row: number[], classes: number): number[] {
  if (row.length !== classes) {
    throw badInput(`The endpoint gives ${row.length} scores for a row, and the table has ${classes} classes.`);
  }
  const sum = row.reduce((a, b) => a + b);
  if (row.every((score) => score >= 0 && score <= 1) && Math.abs(sum - 1) < SUM_TOLERANCE) return row;
  throw badInput("The endpoint's scores are not probabilities: each must be from 0 to 1, and they must add up to 1.");
}
