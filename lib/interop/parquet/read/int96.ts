// An INT96 is a Julian day and nanoseconds within it. No one 64-bit unit has both its range and its precision.
import { scratch } from '../../../addon/scratch.ts';
import type { Span } from '../../../addon/span.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import { numberTypes, viewAsTypedArray } from '../../../types/numbers.ts';
import { DAY_SECONDS, NANOSECONDS } from '../../../types/time.ts';
import type { TimeUnit } from '../../../types/type.ts';

const INT96_BYTES = 12;
const EPOCH_JULIAN_DAY = 2_440_588;
const DAY_NANOSECONDS = 1e9 * DAY_SECONDS;
/** Below 2^63 by more than the rounding error of a double. */
const SAFE_TICKS = 9.2e18;

function forEachInstant(data: Span, visit: (days: number, nanoseconds: number, index: number) => void): void {
  const { view } = data;
  for (let i = 0, offset = data.byteOffset; i < data.length / INT96_BYTES; i++, offset += INT96_BYTES) {
    const nanoseconds = view.getInt32(offset + 4, true) * 2 ** 32 + view.getUint32(offset, true);
    if (!Number.isSafeInteger(nanoseconds))
      throw createCorruptionError(`an INT96 has ${nanoseconds} nanoseconds, expected fewer than 2^53`);
    visit(view.getInt32(offset + 8, true) - EPOCH_JULIAN_DAY, nanoseconds, i);
  }
}

const toTicks = (days: number, nanoseconds: number, tickLength: number): bigint =>
  BigInt(days) * BigInt(DAY_NANOSECONDS / tickLength) + BigInt(Math.floor(nanoseconds / tickLength));

function holdsAll(unit: TimeUnit, data: Span): boolean {
  const tickLength = Number(NANOSECONDS[unit]);
  let isExact = true;
  forEachInstant(data, (days, nanoseconds) => {
    if (nanoseconds % tickLength !== 0) isExact = false;
    else if (Math.abs(days * DAY_NANOSECONDS + nanoseconds) / tickLength > SAFE_TICKS) {
      const ticks = toTicks(days, nanoseconds, tickLength);
      isExact &&= BigInt.asIntN(64, ticks) === ticks;
    }
  });
  return isExact;
}

/** The finest unit that holds every value of a column exactly. `parts` has the bytes of those values. */
export async function selectInt96Unit(parts: AsyncIterable<Span>, path: string): Promise<TimeUnit> {
  let units: TimeUnit[] = ['ns', 'us', 'ms', 's'];
  for await (const data of parts) units = units.filter((unit) => holdsAll(unit, data));
  if (units.length > 0) return units[0];
  throw new RangeError(
    `Field ${JSON.stringify(path)} has INT96 timestamps whose range and precision no 64-bit unit holds exactly`,
  );
}

/** In scratch memory. */
export function convertInt96(data: Span, unit: TimeUnit): Span {
  const tickLength = Number(NANOSECONDS[unit]);
  const output = scratch.allocate(8, data.length / INT96_BYTES);
  const ticks = viewAsTypedArray(output, numberTypes.i64);
  forEachInstant(data, (days, nanoseconds, index) => {
    ticks[index] = toTicks(days, nanoseconds, tickLength);
  });
  return output;
}
