import { getChildTypes, type TimeUnit, type Type } from './type.ts';

export const DAY_SECONDS = 86_400;
export const DAY_MS = 1000 * DAY_SECONDS;

/** A Date reaches this far on either side of 1970. */
export const MAX_DATE_DAYS = 1e8;

/** In one tick of each unit. */
export const NANOSECONDS: Readonly<Record<TimeUnit, bigint>> = { s: 1_000_000_000n, ms: 1_000_000n, us: 1000n, ns: 1n };

export const DAY_NANOSECONDS = 86_400_000_000_000n;

/** Temporal has the range of a Date. */
export const MAX_DATE_NANOSECONDS = BigInt(MAX_DATE_DAYS) * DAY_NANOSECONDS;

/** The unit in which a Date, a timestamp, a time or a duration counts. Undefined for any other type. */
export const getTimeUnit = (type: Type): TimeUnit | undefined =>
  type.kind === 'date' || type.kind === 'date32' ? 'ms' : 'unit' in type ? type.unit : undefined;

/** Types of one family convert to one another. Undefined for a type that has no time unit. */
export const getTimeFamily = (type: Type): 'instant' | 'time' | 'duration' | undefined =>
  type.kind === 'time' || type.kind === 'duration' ? type.kind : getTimeUnit(type) && 'instant';

/** The nanoseconds in one stored tick of a type that has a time unit. */
export const getTickLength = (type: Type): bigint =>
  type.kind === 'date32' ? DAY_NANOSECONDS : NANOSECONDS[getTimeUnit(type) as TimeUnit];

export const containsTimes = (type: Type): boolean =>
  getTimeUnit(type) !== undefined || getChildTypes(type).some(containsTimes);

export function isInTickRange(ticks: bigint, type: Type): boolean {
  // A time may be the end of the day, as in SQL, but a PlainTime may not.
  if (type.kind === 'time')
    return ticks >= 0n && ticks * getTickLength(type) < DAY_NANOSECONDS + (type.jsClass ? 0n : 1n);
  if (BigInt.asIntN(64, ticks) !== ticks) return false;
  if (type.kind === 'duration' || (type.kind === 'timestamp' && !type.jsClass)) return true;
  return (ticks < 0n ? -ticks : ticks) * getTickLength(type) <= MAX_DATE_NANOSECONDS;
}

/** The stored ticks of `type`. Undefined for NaN, a fraction of a tick, or a value outside the type's range. */
export function toTicks(nanoseconds: bigint | number, type: Type): bigint | undefined {
  if (typeof nanoseconds === 'number') return undefined;
  const tickLength = getTickLength(type);
  const ticks = nanoseconds / tickLength;
  return ticks * tickLength === nanoseconds && isInTickRange(ticks, type) ? ticks : undefined;
}
