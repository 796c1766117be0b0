import type { Allocator } from '../../addon/span.ts';
import type { SerializedField } from '../../arrays/array.ts';
import { CanonicalStructArray } from '../../arrays/canonical.ts';
import type { BitmapSelection, IndexSelection } from '../../arrays/selection.ts';
import type { SizeModel } from '../../arrays/size-model.ts';
import { getStorageType } from '../../types/type.ts';
import type { BatchDecoder } from '../batch-decoder.ts';
import { type FilterChild, LogicalArray, type LogicalEncoding } from '../logical-array.ts';
import { CompositeArray } from './composite.ts';
import { createFieldDecoder } from './field-decoder.ts';
import { createRowAssembler, type ProductType } from './row-assembler.ts';

/** A struct or a tuple: a child for each field. */
export class StructArray extends LogicalArray {
  declare readonly type: ProductType;
  override readonly encoding = struct;
  readonly fields: readonly LogicalArray[];
  private assembleRow: ((row: number) => unknown) | undefined = undefined;

  constructor(type: ProductType, length: number, fields: readonly LogicalArray[]) {
    super(type, length);
    this.fields = fields;
  }

  get(row: number): unknown {
    this.assembleRow ??= createRowAssembler('arrays', this.type, this.length, this.fields);
    return this.assembleRow(row);
  }

  decode(start: number, end: number): CanonicalStructArray {
    const fields = this.fields.map((field) => field.decode(start, end));
    return new CanonicalStructArray(end - start, fields);
  }

  createDecoder(allocate: Allocator): BatchDecoder {
    const children = this.fields.map((field) => createFieldDecoder(field, allocate));
    return {
      children,
      get: createRowAssembler('decoders', this.type, this.length, children),
      load(start, end) {
        for (const child of children) child.load(start, end);
      },
    };
  }

  override estimateVariableSize(start: number, end: number, maxBytes: number, model: SizeModel): number {
    let size = model.object * (end - start);
    for (const field of this.fields) size += field.estimateSize(start, end, maxBytes - size, model);
    return size;
  }

  override take(selection: IndexSelection): CanonicalStructArray {
    const fields = this.fields.map((field) => field.take(selection));
    return new CanonicalStructArray(selection.count, fields);
  }

  override filter(selection: BitmapSelection, filterChild: FilterChild): StructArray {
    const fields = this.fields.map((field) => filterChild(field, selection));
    return new StructArray(this.type, selection.count, fields);
  }

  protected override listFields(): readonly SerializedField[] {
    return this.fields;
  }
}

export const struct: LogicalEncoding = {
  id: 'lanepack.struct',
  tag: 32,
  parse(reader, logicalType, length) {
    const type = getStorageType(logicalType);
    if (type.kind !== 'struct' && type.kind !== 'tuple') return undefined;
    const fields = type.types.map((field, i) =>
      reader.readArray(type.kind === 'struct' ? type.names[i] : `${i}`, field, length),
    );
    const array = new StructArray(type, length, fields);
    return type === logicalType ? array : new CompositeArray(logicalType, array);
  },
};
