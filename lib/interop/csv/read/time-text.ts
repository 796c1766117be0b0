// Parses the common spellings of instants, times and durations as nanoseconds. Each function returns undefined for other
// text, and NaN for a fraction of a nanosecond.
import { scaleDecimal } from '../../../types/decimal.ts';
import { DAY_MS, DAY_NANOSECONDS, NANOSECONDS } from '../../../types/time.ts';

export type Nanoseconds = bigint | number;

const SECONDS = String.raw`(?:[.,]\d{1,40})?`;
const CLOCK = String.raw`:([0-5]\d)(?::([0-5]\d${SECONDS}))?`;
const TIME_OF_DAY = new RegExp(String.raw`^(\d\d?)${CLOCK}$`);
const DATE_TIME = new RegExp(
  String.raw`^(\d{4}|[-+]\d{6})([-/])(\d\d)\2(\d\d)(?:[T ]([01]\d|2[0-3])${CLOCK} ?(Z|UTC|([-+])([01]\d)(?::?([0-5]\d))?)?)?$`,
);
const CLOCK_DURATION = new RegExp(String.raw`^(?:(-)|(\d{1,20}) days?,? )?(\d{1,20})${CLOCK}$`);
const ISO_DURATION = new RegExp(
  String.raw`^(?:(-)|\+)?P(?!$)(?:(\d{1,20})D)?(?:T(?!$)(?:(\d{1,20})H)?(?:(\d{1,20})M)?(?:(\d{1,20}${SECONDS})S)?)?$`,
);

function addClock(offset: bigint, hours = '0', minutes = '0', seconds = '0'): Nanoseconds {
  const scaled = scaleDecimal(seconds.replace(',', '.'), 9);
  if (!scaled?.isExact) return Number.NaN;
  return offset + (3600n * BigInt(hours) + 60n * BigInt(minutes)) * NANOSECONDS.s + scaled.floor;
}

export function parseTimeOfDay(text: string): Nanoseconds | undefined {
  const [match, ...clock] = TIME_OF_DAY.exec(text) ?? [];
  return match === undefined ? undefined : addClock(0n, ...clock);
}

/** ISO 8601 without years, months or weeks, or a clock such as `36:00:00` or `1 day 12:00:00`. */
export function parseDuration(text: string): Nanoseconds | undefined {
  const [match, sign, days = '0', ...clock] = ISO_DURATION.exec(text) ?? CLOCK_DURATION.exec(text) ?? [];
  if (match === undefined) return undefined;
  const magnitude = addClock(BigInt(days) * DAY_NANOSECONDS, ...clock);
  return sign ? -magnitude : magnitude;
}

/** A time without a zone is taken as UTC. */
export function parseDateTime(text: string): { nanoseconds: Nanoseconds; hasZone: boolean } | undefined {
  const match = DATE_TIME.exec(text);
  if (!match) return undefined;
  const [, year, , month, day, hours, minutes, seconds, zone, sign = '+', zoneHours = 0, zoneMinutes = 0] = match;
  const midnight = new Date(`${year}-${month}-${day}`);
  if (midnight.getUTCDate() !== Number(day)) return undefined;
  const zoneOffset = BigInt(`${sign}${60 * Number(zoneHours) + Number(zoneMinutes)}`) * 60n * NANOSECONDS.s;
  const offset = BigInt(midnight.getTime() / DAY_MS) * DAY_NANOSECONDS - zoneOffset;
  return { nanoseconds: addClock(offset, hours, minutes, seconds), hasZone: zone !== undefined };
}
