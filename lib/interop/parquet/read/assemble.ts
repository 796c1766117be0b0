// Assembles the column chunks of one row group into readers of canonical arrays.

import { Span } from '../../../addon/span.ts';
import { CanonicalListArray, CanonicalStructArray } from '../../../arrays/canonical.ts';
import { createEmptyArray } from '../../../arrays/empty.ts';
import { allocateIndices } from '../../../arrays/selection.ts';
import { createCorruptionError } from '../../../types/errors.ts';
import { MAX_ROW_ITEMS } from '../../../types/limits.ts';
import type { SizeLimit } from '../../../types/max-bytes.ts';
import {
  getChildTypes,
  getItemType,
  getStorageType,
  getValueType,
  type ListType,
  type MapType,
  type Type,
} from '../../../types/type.ts';
import type { ChunkReader } from '../../arrow/chunk-merger.ts';
import { PRESENT_KEY } from '../../arrow/hints.ts';
import { addFieldPath } from '../../field-errors.ts';
import type { ColumnChunk } from './column-chunk.ts';
import { createLeafReader } from './leaf-reader.ts';
import { buildListOffsets, buildValidity, checkLength } from './levels.ts';
import { addNulls } from './nulls.ts';
import type { ParquetField } from './schema.ts';

export interface RowGroupChunks {
  /** Of each selected leaf. */
  readonly chunks: readonly ColumnChunk[];
  readonly limit: SizeLimit;
}

function createStructReader(field: ParquetField, type: Type, rowGroup: RowGroupChunks, length?: number): ChunkReader {
  const types = getChildTypes(getStorageType(type));
  const children = field.children.map((child, i) => createFieldReader(child, types[i], rowGroup, length));
  for (const child of children) checkLength(child, children[0].length);
  return {
    length: length ?? children[0].length,
    read: (start, end, budget) =>
      new CanonicalStructArray(
        end - start,
        children.map((child) => child.read(start, end, budget)),
      ),
  };
}

function checkListSize(offsets: Int32Array, size: number): void {
  const row = offsets.findIndex((offset, i) => i > 0 && offset - offsets[i - 1] !== size);
  if (row > 0) throw createCorruptionError(`a list has ${offsets[row] - offsets[row - 1]} items, expected ${size}`);
}

function createListReader(field: ParquetField, type: ListType | MapType, rowGroup: RowGroupChunks): ChunkReader {
  const offsets = buildListOffsets(rowGroup.chunks[field.chunkIndex], field.levels, rowGroup.limit);
  if (type.kind === 'list' && type.size !== undefined) checkListSize(offsets, type.size);
  const itemType = getItemType(type);
  const items = createFieldReader(field.children[0], itemType, rowGroup, offsets[offsets.length - 1]);
  return {
    length: offsets.length - 1,
    read(start, end, budget) {
      const [itemStart, itemEnd] = [offsets[start], offsets[end]];
      budget.add(4 * (end - start));
      const itemArray = itemStart < itemEnd ? items.read(itemStart, itemEnd, budget) : createEmptyArray(itemType);
      if (itemArray.length > MAX_ROW_ITEMS) throw new RangeError(`A list holds at most ${MAX_ROW_ITEMS} items`);
      const rowOffsets = allocateIndices(end - start + 1);
      for (let i = 0; i < rowOffsets.length; i++) rowOffsets[i] = offsets[start + i] - itemStart;
      return new CanonicalListArray(Span.of(rowOffsets), itemArray);
    },
  };
}

function createValueReader(field: ParquetField, type: Type, rowGroup: RowGroupChunks, length?: number): ChunkReader {
  if (field.leaf) return createLeafReader(rowGroup.chunks[field.chunkIndex], field.leaf, type);
  if (type.kind === 'list' || type.kind === 'map') return createListReader(field, type, rowGroup);
  return createStructReader(field, type, rowGroup, field.isOptional ? undefined : length);
}

/** `type` is the one that the field's Arrow type maps to. `length` is the number of rows, if the parent knows it. */
export function createFieldReader(
  field: ParquetField,
  type: Type,
  rowGroup: RowGroupChunks,
  length?: number,
): ChunkReader {
  const { chunks, limit } = rowGroup;
  const chunk = chunks[field.chunkIndex];
  const presentKey = field.arrowField.metadata?.get(PRESENT_KEY);
  try {
    const validity = field.isOptional ? buildValidity(chunk, field.levels, limit) : undefined;
    const absence = presentKey && chunk.keyValueMetadata?.find(({ key }) => key === presentKey)?.value;
    const reader = addNulls(
      createValueReader(field, getValueType(type), rowGroup, length),
      type,
      validity,
      absence,
      limit,
    );
    if (length !== undefined) checkLength(reader, length);
    return reader;
  } catch (error) {
    throw addFieldPath(error, field.path);
  }
}
