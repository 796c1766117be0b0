import { crossColumnKernels, toBufferArgs } from '../../addon/cross-column-kernels.ts';
import { scratch } from '../../addon/scratch.ts';
import type { ByteWidth, Span } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import type { PhysicalArray, PhysicalEncoding } from '../../arrays/physical-array.ts';
import { DependentArray } from './dependent-array.ts';
import { parseKeyReference, type Reference, readKeys } from './reference.ts';

/** Row `i` is `deltas[i]` plus the previous row that has the same key in the reference, or else that key's base. */
export class KeyedDeltaArray extends DependentArray {
  override readonly encoding = keyedDelta;
  readonly byteWidth: ByteWidth;
  readonly length: number;
  private readonly reference: Reference;
  private readonly bases: PhysicalArray;
  private readonly deltas: PhysicalArray;

  constructor(reference: Reference, bases: PhysicalArray, deltas: PhysicalArray) {
    super();
    this.byteWidth = deltas.byteWidth;
    this.length = deltas.length;
    this.reference = reference;
    this.bases = bases;
    this.deltas = deltas;
  }

  protected readAll(out: Span): void {
    const { byteWidth, length, bases } = this;
    const keys = readKeys(this.reference, bases.length);
    const totals = scratch.allocate(byteWidth, bases.length);
    bases.read(0, bases.length, totals.array, totals.byteOffset);
    this.deltas.read(0, length, out.array, out.byteOffset);
    // biome-ignore format: one line of sizes, one of buffers
    crossColumnKernels.decodeKeyedDelta(byteWidth, length, bases.length,
      ...toBufferArgs(keys), ...toBufferArgs(totals), ...toBufferArgs(out));
  }

  protected override listFields(): SerializedField[] {
    return [this.reference, this.bases.length, this.bases, this.deltas];
  }
}

export const keyedDelta: PhysicalEncoding = {
  id: 'lanepack.keyeddelta',
  tag: 42,
  parse(reader, byteWidth, length) {
    const [reference, keyCount] = parseKeyReference(reader, length);
    const bases = reader.readPhysicalArray('bases', byteWidth, keyCount);
    const deltas = reader.readPhysicalArray(`deltas by ${reference.field.name}`, byteWidth, length);
    return new KeyedDeltaArray(reference, bases, deltas);
  },
};
