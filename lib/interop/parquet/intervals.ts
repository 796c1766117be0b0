// An INTERVAL is three 32-bit integers: months, days and milliseconds. Its lanepack type has nanoseconds, as Arrow's.
import { scratch } from '../../addon/scratch.ts';
import { IGNORED_HIGH_BITS, type Span } from '../../addon/span.ts';
import { CanonicalStructArray } from '../../arrays/canonical.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import { numberTypes, viewAsTypedArray } from '../../types/numbers.ts';
import { NANOSECONDS } from '../../types/time.ts';

export const INTERVAL_BYTES = 12;

/** In scratch memory. */
export function decodeIntervals({ view, byteOffset, length: byteLength }: Span): CanonicalStructArray {
  const length = byteLength / INTERVAL_BYTES;
  const [months, days, nanoseconds] = ([4, 4, 8] as const).map((byteWidth) => scratch.allocate(byteWidth, length));
  const ticks = viewAsTypedArray(nanoseconds, numberTypes.i64);
  for (let row = 0, offset = byteOffset; row < length; row++, offset += INTERVAL_BYTES) {
    months.set(row, view.getInt32(offset, true), IGNORED_HIGH_BITS);
    days.set(row, view.getInt32(offset + 4, true), IGNORED_HIGH_BITS);
    ticks[row] = BigInt(view.getUint32(offset + 8, true)) * NANOSECONDS.ms;
  }
  return new CanonicalStructArray(
    length,
    [months, days, nanoseconds].map((values) => new PrimitiveArray(values)),
  );
}

/** In scratch memory. `path` is the name of the field. */
export function encodeIntervals({ length, fields }: CanonicalStructArray, path: string): Span {
  const [months, days, nanoseconds] = fields.map((field) => (field as PrimitiveArray).values);
  const output = scratch.allocate(1, INTERVAL_BYTES * length);
  const { view } = output;
  for (let row = 0, offset = output.byteOffset; row < length; row++, offset += INTERVAL_BYTES) {
    const ticks = nanoseconds.view.getBigInt64(nanoseconds.byteOffset + 8 * row, true);
    const milliseconds = BigInt.asUintN(32, ticks / NANOSECONDS.ms);
    if (milliseconds * NANOSECONDS.ms !== ticks) {
      throw new RangeError(
        `Field ${JSON.stringify(path)} has ${ticks} nanoseconds, but a Parquet interval has 0 to 2^32 - 1 whole milliseconds`,
      );
    }
    view.setInt32(offset, months.get(row), true);
    view.setInt32(offset + 4, days.get(row), true);
    view.setUint32(offset + 8, Number(milliseconds), true);
  }
  return output;
}
