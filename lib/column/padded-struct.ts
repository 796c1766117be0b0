import type { Allocator } from '../addon/span.ts';
import { type CanonicalArray, CanonicalStructArray } from '../arrays/canonical.ts';
import type { SizeModel } from '../arrays/size-model.ts';
import type { BatchDecoder } from '../encodings/batch-decoder.ts';
import { LogicalArray } from '../encodings/logical-array.ts';
import { NullArray } from '../encodings/nested/options.ts';
import type { StructArray } from '../encodings/nested/struct.ts';
import type { OptionalType, StructType } from '../types/type.ts';

const ABSENT_DECODER: BatchDecoder = { load() {}, get: () => undefined };

/** A struct whose fields are nearly all absent from every row. Reading its rows costs nothing for those fields. */
export class PaddedStructArray extends LogicalArray {
  private readonly compact: StructArray;
  /** Maps the index of a field in `type` to its index in `compact`. */
  private readonly compactIndices: ReadonlyMap<number, number>;

  constructor(type: StructType, compact: StructArray, compactIndices: ReadonlyMap<number, number>) {
    super(type, compact.length);
    this.compact = compact;
    this.compactIndices = compactIndices;
  }

  private padChildren<T>(children: readonly T[], createAbsent: (type: OptionalType) => T): T[] {
    return (this.type as StructType).types.map((type, index) => {
      const compactIndex = this.compactIndices.get(index);
      return compactIndex === undefined ? createAbsent(type as OptionalType) : children[compactIndex];
    });
  }

  get fields(): readonly LogicalArray[] {
    return this.padChildren<LogicalArray>(this.compact.fields, (type) => new NullArray(type, this.length));
  }

  get(row: number): unknown {
    return this.compact.get(row);
  }

  override estimateVariableSize(start: number, end: number, maxBytes: number, model: SizeModel): number {
    return this.compact.estimateSize(start, end, maxBytes, model);
  }

  decode(start: number, end: number): CanonicalArray {
    return new CanonicalStructArray(
      end - start,
      this.fields.map((field) => field.decode(start, end)),
    );
  }

  createDecoder(allocate: Allocator): BatchDecoder {
    const { get, load, children = [] } = this.compact.createDecoder(allocate);
    const padDecoders = (): BatchDecoder[] => this.padChildren(children, () => ABSENT_DECODER);
    let paddedChildren: BatchDecoder[] | undefined;
    return {
      get,
      load,
      get children() {
        paddedChildren ??= padDecoders();
        return paddedChildren;
      },
    };
  }
}
