/** The number of items of the ascending `values` that are at most `target`. */
export function findUpperBound(values: ArrayLike<number | bigint>, target: number): number {
  let low = 0;
  for (let high = values.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (values[middle] <= target) low = middle + 1;
    else high = middle;
  }
  return low;
}
