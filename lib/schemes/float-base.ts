// Finds a number of which most floats are nearly integer multiples.
import type { Span } from '../addon/span.ts';
import { readFloat } from '../encodings/float-multiples.ts';

const SAMPLE_SIZE = 24;
const MAX_CANDIDATES = 6;

/** A divisor must be this many times its rounding error, or any two floats would have one. */
const MIN_SIGNAL_TO_ERROR = 64;

/** Euclid's algorithm on inexact numbers, which tracks a bound on the error of each remainder. */
function findApproximateDivisor(first: number, second: number, epsilon: number): number | undefined {
  let dividend = first;
  let divisor = second;
  let dividendError = first * epsilon;
  let divisorError = second * epsilon;
  while (divisor > divisorError * MIN_SIGNAL_TO_ERROR) {
    const quotient = Math.round(dividend / divisor);
    const remainder = Math.abs(dividend - quotient * divisor);
    const remainderError = dividendError + quotient * divisorError;
    // Dividing an operand again removes the error that the remainders accumulated.
    if (remainder <= remainderError)
      return remainderError * MIN_SIGNAL_TO_ERROR < divisor ? first / Math.round(first / divisor) : undefined;
    dividend = divisor;
    dividendError = divisorError;
    divisor = remainder;
    divisorError = remainderError;
  }
  return undefined;
}

/** Returns undefined unless one base fits three quarters of a sample. */
export function findFloatBase(floats: Span): number | undefined {
  const round = floats.byteWidth === 4 ? Math.fround : Number;
  const epsilon = floats.byteWidth === 4 ? 2 ** -23 : 2 ** -51;
  const sample: number[] = [];
  for (let i = 0; i < SAMPLE_SIZE; i++) {
    const magnitude = Math.abs(readFloat(floats, Math.floor((((i + 1) * 0.618_034) % 1) * floats.length)));
    if (magnitude > 0 && magnitude < Infinity) sample.push(magnitude);
  }
  // The error of a divisor grows with the square of the multipliers, so the smallest values are the candidates.
  sample.sort((a, b) => a - b);
  /** 2 for each sampled value that is exactly a product, and 1 for each that is nearly one. */
  const scoreBase = (base: number): number =>
    sample.reduce((score, value) => {
      const error = Math.abs(round(Math.round(value / base) * base) - value);
      return score + +(error === 0) + +(error <= 4 * epsilon * value);
    }, 0);
  let best: number | undefined;
  let bestScore = 0.75 * sample.length;
  for (let i = 0; i < Math.min(MAX_CANDIDATES, sample.length >> 1); i++) {
    const divisor = findApproximateDivisor(sample[2 * i], sample[2 * i + 1], epsilon);
    if (divisor === undefined) continue;
    // The program that computed the values probably had a short literal, or the inverse of one.
    const digits = floats.byteWidth === 4 ? 6 : 13;
    for (const base of [
      Number(divisor.toPrecision(digits)),
      1 / Number((1 / divisor).toPrecision(digits)),
      divisor,
    ].map(round)) {
      const score = base > 0 && base < Infinity ? scoreBase(base) : 0;
      if (score > bestScore) [best, bestScore] = [base, score];
    }
  }
  return best;
}
