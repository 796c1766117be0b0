import { crossColumnKernels, toBufferArgs } from '../../addon/cross-column-kernels.ts';
import type { ByteWidth, Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import {
  decodeValues,
  type PhysicalArray,
  type PhysicalEncoding,
  PrimitiveArray,
} from '../../arrays/physical-array.ts';
import { selectIndicesIn } from '../../arrays/selection.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { CachedChild } from '../cached-child.ts';
import { ConstantArray } from '../constant.ts';
import { DictionaryArray } from '../dictionary.ts';
import { DependentArray } from './dependent-array.ts';
import { parseKeyReference, type Reference, readKeys } from './reference.ts';

/** Row `i` is `entries[offsets[key] + ranks[i]]`, where `key` is that of row `i` of the reference. */
export class MappingArray extends DependentArray {
  override readonly encoding = mapping;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly reference: Reference;
  private readonly offsets: PhysicalArray;
  private readonly entries: PhysicalArray;
  private readonly ranks: PhysicalArray;

  constructor(reference: Reference, offsets: PhysicalArray, entries: PhysicalArray, ranks: PhysicalArray) {
    super();
    this.byteWidth = entries.byteWidth;
    this.length = ranks.length;
    this.reference = reference;
    this.offsets = offsets;
    this.entries = entries;
    this.ranks = ranks;
  }

  /** The same rows, if each key has one value. The result borrows scratch memory. */
  toDictionary(): DictionaryArray | undefined {
    const { offsets, entries, ranks } = this;
    if (!(ranks instanceof ConstantArray && ranks.get(0) === 0)) return undefined;
    const found = this.reference.findCodeKeys(offsets.length);
    const byKey = new DictionaryArray(new CachedChild(entries), offsets);
    const decoded = byKey.decode(0, offsets.length);
    const values = found ? decoded.take(selectIndicesIn(0, offsets.length, found.keys)) : decoded;
    const codes = found?.codes ?? readKeys(this.reference, offsets.length);
    return new DictionaryArray(new CachedChild(values), new PrimitiveArray(codes));
  }

  protected readAll(out: Span): void {
    const { byteWidth, length } = this;
    const keys = readKeys(this.reference, this.offsets.length);
    const [offsets, entries, ranks] = [this.offsets, this.entries, this.ranks].map((child) =>
      decodeValues(child, 0, child.length),
    );
    // biome-ignore format: one line of sizes, one of buffers
    const row = crossColumnKernels.decodeMapping(byteWidth, length, offsets.length, entries.length,
      ...toBufferArgs(keys), ...toBufferArgs(ranks), ...toBufferArgs(offsets), ...toBufferArgs(entries), ...toBufferArgs(out));
    if (row === length) return;
    const entryIndex = (offsets.get(keys.get(row)) >>> 0) + ranks.get(row);
    throw createCorruptionError(
      `the mapping entry of row ${row} is ${entryIndex}, expected less than ${entries.length}`,
    );
  }

  protected override listFields(): SerializedField[] {
    const { reference, offsets, entries, ranks } = this;
    return [reference, offsets.length, entries.length, offsets, entries, ranks];
  }
}

export const mapping: PhysicalEncoding = {
  id: 'lanepack.mapping',
  tag: 40,
  parse(reader, byteWidth, length) {
    const [reference, keyCount] = parseKeyReference(reader, length);
    const entryCount = reader.readNumber(1, length, 'mapping entry count');
    const offsets = reader.readPhysicalArray('offsets', 4, keyCount);
    const entries = reader.readPhysicalArray('entries', byteWidth, entryCount);
    const ranks = reader.readPhysicalArray(`ranks by ${reference.field.name}`, 2, length);
    return new MappingArray(reference, offsets, entries, ranks);
  },
};
