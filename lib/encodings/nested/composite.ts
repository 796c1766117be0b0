import type { Allocator, Span } from '../../addon/span.ts';
import type { Encoding, SerializedField } from '../../arrays/array.ts';
import type { CanonicalArray } from '../../arrays/canonical.ts';
import type { BitmapSelection, IndexSelection } from '../../arrays/selection.ts';
import type { SizeModel } from '../../arrays/size-model.ts';
import type { CompiledPredicate } from '../../predicates/compiled-predicate.ts';
import { getValueFactory, type ValueFactory } from '../../types/stored-values.ts';
import type { Type } from '../../types/type.ts';
import type { BatchDecoder } from '../batch-decoder.ts';
import { type FilterChild, LogicalArray } from '../logical-array.ts';

interface StorageArray extends LogicalArray {
  readonly fields: readonly LogicalArray[];
  filter(selection: BitmapSelection, filterChild: FilterChild): StorageArray;
}

/** Scalars that are stored as several fields: wide decimals and ZonedDateTimes. It adds no serialized bytes. */
export class CompositeArray extends LogicalArray {
  override readonly encoding: Encoding | undefined;
  readonly storage: StorageArray;
  private readonly createValue: ValueFactory;

  constructor(type: Type, storage: StorageArray) {
    super(type, storage.length);
    this.encoding = storage.encoding;
    this.storage = storage;
    this.createValue = getValueFactory(type) as ValueFactory;
  }

  get(row: number): unknown {
    return this.createValue(this.storage.get(row));
  }

  decode(start: number, end: number): CanonicalArray {
    return this.storage.decode(start, end);
  }

  createDecoder(allocate: Allocator): BatchDecoder {
    const { createValue } = this;
    const decoder = this.storage.createDecoder(allocate);
    return { get: (index) => createValue(decoder.get(index)), load: (start, end) => decoder.load(start, end) };
  }

  override estimateVariableSize(start: number, end: number, maxBytes: number, model: SizeModel): number {
    return this.storage.estimateSize(start, end, maxBytes, model);
  }

  override take(selection: IndexSelection): CanonicalArray {
    return this.storage.take(selection);
  }

  override filter(selection: BitmapSelection, filterChild: FilterChild): CompositeArray {
    return new CompositeArray(this.type, this.storage.filter(selection, filterChild));
  }

  override compare(predicate: CompiledPredicate, start: number, end: number, out: Span): void {
    const { fields } = this.storage;
    if (!predicate.compareLimbs) super.compare(predicate, start, end, out);
    else
      predicate.compareLimbs(end - start, out, (index, numbers, bits) =>
        fields[index].compare({ numbers }, start, end, bits),
      );
  }

  protected override listFields(): readonly SerializedField[] {
    return this.storage.fields;
  }
}
