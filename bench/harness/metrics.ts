export const KiB = 1024;
export const MiB = 1024 * KiB;

export type Metrics<Name extends string = string> = Record<Name, number>;

export function mapValues<Name extends string, From, To>(
  record: Record<Name, From>,
  convert: (value: From, name: Name) => To,
): Record<Name, To> {
  const entries = Object.entries<From>(record).map(([name, value]) => [name, convert(value, name as Name)]);
  return Object.fromEntries(entries);
}

export const toGigabytesPerSecond = <Name extends string>(byteLength: number, seconds: Metrics<Name>): Metrics<Name> =>
  mapValues(seconds, (time) => byteLength / time / 1e9);

export const toMicroseconds = <Name extends string>(seconds: Metrics<Name>): Metrics<Name> =>
  mapValues(seconds, (time) => time * 1e6);

export const toNanosecondsPerItem = <Name extends string>(itemCount: number, seconds: Metrics<Name>): Metrics<Name> =>
  mapValues(seconds, (time) => (time * 1e9) / itemCount);

/** Returns the geometric mean of each metric over `rows`. */
export function computeGeometricMeans(rows: Metrics[]): Metrics {
  const computeMean = (name: string) => Math.exp(rows.reduce((sum, row) => sum + Math.log(row[name]), 0) / rows.length);
  return mapValues(rows[0], (_, name) => computeMean(name));
}

export const computePercentError = (actual: number, expected: number): number =>
  (100 * Math.abs(actual - expected)) / expected;

export const formatByteLength = (byteLength: number): string =>
  byteLength < MiB ? `${byteLength / KiB} KiB` : `${byteLength / MiB} MiB`;
