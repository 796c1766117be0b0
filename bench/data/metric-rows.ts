/** A synthetic sample of a metrics store. */
export const createMetricRow = (index: number) => ({
  time: new Date(1_700_000_000_000 + 1000 * index),
  host: `host-${index % 20}`,
  value: Math.round(1000 * Math.sin(index)) / 10,
});
