import type { Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { decodeValues, type PhysicalArray, type PhysicalEncoding } from '../../arrays/physical-array.ts';
import { getBitmapByteLength, packBits } from '../../types/bitmaps.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { ROW_GROUP_ROWS } from '../../types/limits.ts';
import { DependentArray } from './dependent-array.ts';

/** The bytes of a bitmap, from a child that has a byte for each bit, and so a row for each row of a reference. */
export class FlagsArray extends DependentArray {
  override readonly encoding = flags;
  readonly byteWidth = 1;
  readonly length: number;
  private readonly flags: PhysicalArray;

  constructor(flags: PhysicalArray) {
    super();
    this.length = getBitmapByteLength(flags.length);
    this.flags = flags;
  }

  protected readAll(out: Span): void {
    packBits(decodeValues(this.flags, 0, this.flags.length), out);
  }

  protected override listFields(): SerializedField[] {
    return [8 * this.length - this.flags.length, this.flags];
  }
}

export const flags: PhysicalEncoding = {
  id: 'lanepack.flags',
  tag: 43,
  parse(reader, byteWidth, length) {
    const maxLength = getBitmapByteLength(ROW_GROUP_ROWS);
    if (byteWidth !== 1) throw createCorruptionError(`the byte width of ${flags.id} is ${byteWidth}, expected 1`);
    if (length > maxLength)
      throw createCorruptionError(`the length of ${flags.id} is ${length}, expected at most ${maxLength}`);
    const flagCount = 8 * length - reader.readNumber(0, 7, 'unused bit count');
    return new FlagsArray(reader.readPhysicalArray('flags', 1, flagCount));
  },
};
