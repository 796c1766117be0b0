import type { CanonicalArray } from '../../arrays/canonical.ts';
import { selectRange } from '../../arrays/selection.ts';
import { Container, type Source } from '../../builders/source.ts';
import { createCorruptionError, createUnsupportedError } from '../../types/errors.ts';
import type { ColumnMetadata } from '../../types/metadata.ts';
import { getPhysicalType, getValueType, type Type } from '../../types/type.ts';
import type { ChunkedArray } from './arrays.ts';
import { ChunkMerger, type ChunkReader } from './chunk-merger.ts';
import { listUserEntries } from './column-metadata.ts';
import { CONTAINER_KEY } from './hints.ts';
import { createFieldReader } from './read-field.ts';
import { createValueReader } from './read-values.ts';
import { getChildContext, RowGroupBudget } from './reader.ts';
import type { Metadata } from './schema.ts';

/** Nulls and empty structs have no buffers, so the input's size does not bound a batch's row count. */
const MAX_BATCH_ROWS = 2 ** 31 - 1;

function getContainer(type: Type, metadata: Metadata | null | undefined): Container {
  if (!getPhysicalType(getValueType(type))) return Container.array;
  const stored = Object.values(Container).find((container) => String(container) === metadata?.get(CONTAINER_KEY));
  return stored ?? (type.kind === 'number' || type.kind === 'timestamp' ? Container.typedArray : Container.array);
}

/** Its row groups must be requested in order. */
export class ArrowSource implements Source {
  readonly type: Type;
  readonly container: Container;
  readonly length: number;
  readonly metadata: ColumnMetadata | undefined;
  private readonly merger: ChunkMerger;

  /** `maxBytes` limits the total decoded size of the rows. */
  constructor({ type, chunks, metadata }: ChunkedArray, maxBytes: number) {
    const field = { name: '', type, nullable: false, metadata: new Map(listUserEntries(metadata)) };
    const root = { field, arrays: chunks, path: '', budget: new RowGroupBudget(maxBytes) };
    const context = metadata?.has(CONTAINER_KEY) && type.children?.length === 1 ? getChildContext(root, 0) : root;
    const reader = createFieldReader(context, createValueReader(context), context.field.name ?? '');
    this.type = reader.type;
    this.metadata = reader.metadata;
    this.container = getContainer(this.type, metadata);
    for (const { length } of context.arrays) {
      if (!(length >= 0)) throw createCorruptionError(`a record batch has ${length} rows, expected 0 or more`);
      if (length > MAX_BATCH_ROWS) throw createUnsupportedError(`a record batch of more than ${MAX_BATCH_ROWS} rows`);
    }
    const batches = context.arrays.map(
      (array): ChunkReader => ({
        length: array.length,
        read: (start, end) => reader.read(array, selectRange(start, end)),
      }),
    );
    this.merger = new ChunkMerger(batches, this.type, root.budget, maxBytes);
    this.length = this.merger.length;
  }

  readRowGroup(start: number): CanonicalArray {
    return this.merger.readRowGroup(start);
  }
}
