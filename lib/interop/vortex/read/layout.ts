// Layouts map rows to segments. Each field has its own chunks.
import { createCorruptionError, createUnsupportedError } from '../../../types/errors.ts';
import type { Table } from '../../flatbuffers/table.ts';
import { findUpperBound } from '../../search.ts';
import { BOOL_DTYPE, createPrimitiveDType, type DType, isStruct } from '../format/dtype.ts';
import type { VortexFile } from '../format/file.ts';
import { Message } from '../format/protobuf.ts';
import { checkTableSize, readIntegerType } from './array-node.ts';
import { toValidity } from './bitmap.ts';
import { ImportedArray, takeEntries } from './imported-array.ts';
import { StructValues } from './nested-values.ts';
import { getPhysical } from './numeric-values.ts';
import { createPlaceholder } from './scalar.ts';
import { MAX_DEPTH, readSegment } from './segment.ts';

export interface Layout {
  readonly length: number;
  /** Set if the fields of a struct can be read independently. */
  readonly fields?: readonly Layout[];
  /** Adds the row at which each chunk ends, given the row at which the layout starts. */
  addChunkEnds(firstRow: number, ends: Set<number>): void;
  /** Reads at least one row. A chunk is parsed on firstRow access. */
  read(start: number, end: number): ImportedArray;
}

interface LayoutContext {
  readonly file: VortexFile;
  readonly table: Table;
  readonly dtype: DType;
  readonly length: number;
  readonly childCount: number;
  /** If `length` is given, the child must have that many rows. */
  readChild(i: number, dtype: DType, length?: number): Layout;
}

function memoize<T>(compute: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= compute();
    return value;
  };
}

function readFlat({ file, table, dtype, length }: LayoutContext): Layout {
  const segments = table.getUints(4, 4);
  if (segments.length !== 1) throw createCorruptionError(`vortex.flat has ${segments.length} segments, expected 1`);
  const node = readSegment(file.claimSegment(segments[0]), file.arrayIds);
  const parseOnce = memoize(() => node.parse(dtype, length));
  return {
    length,
    addChunkEnds: (firstRow, ends) => ends.add(firstRow + length),
    read: (start, end) => parseOnce().slice(start, end),
  };
}

function readChunked({ dtype, length, childCount, readChild }: LayoutContext): Layout {
  const chunks = Array.from({ length: childCount }, (_, i) => readChild(i, dtype)).filter((chunk) => chunk.length > 0);
  const starts = [0];
  for (const chunk of chunks) starts.push(starts[starts.length - 1] + chunk.length);
  if (starts[chunks.length] !== length)
    throw createCorruptionError(`the chunks of vortex.chunked have ${starts[chunks.length]} rows, expected ${length}`);
  return {
    length,
    addChunkEnds(firstRow, ends) {
      for (const [i, chunk] of chunks.entries()) chunk.addChunkEnds(firstRow + starts[i], ends);
    },
    read(start, end) {
      const slices: ImportedArray[] = [];
      for (let i = findUpperBound(starts, start) - 1; starts[i] < end; i++) {
        slices.push(chunks[i].read(Math.max(start - starts[i], 0), Math.min(end, starts[i + 1]) - starts[i]));
      }
      return ImportedArray.concat(slices);
    },
  };
}

function readStruct({ dtype, length, childCount, readChild }: LayoutContext): Layout {
  const { type } = dtype;
  const isNullable = type.kind === 'nullable';
  const childDTypes = isNullable ? [BOOL_DTYPE, ...dtype.children] : dtype.children;
  if (!isStruct(dtype)) throw createCorruptionError(`vortex.struct has type ${type.name}, expected a struct`);
  if (childCount !== childDTypes.length)
    throw createCorruptionError(`vortex.struct has ${childCount} children, expected ${childDTypes.length}`);
  const children = childDTypes.map((childDType, i) => readChild(i, childDType, length));
  const fields = children.slice(isNullable ? 1 : 0);
  return {
    length,
    fields,
    addChunkEnds(firstRow, ends) {
      for (const layout of children) layout.addChunkEnds(firstRow, ends);
    },
    read(start, end) {
      const validity = isNullable ? toValidity(getPhysical(children[0].read(start, end))) : undefined;
      const arrays = fields.map((field) => field.read(start, end));
      return new ImportedArray(new StructValues(arrays, end - start), validity);
    },
  };
}

function readDictionary({ file, table, dtype, length, readChild }: LayoutContext): Layout {
  const values = readChild(0, dtype);
  const entryCount = checkTableSize('vortex.dict', values.length, file.byteLength);
  const codeType = readIntegerType(new Message(table.getBytes(2), 'the metadata of vortex.dict'), 1);
  const codes = readChild(1, createPrimitiveDType(codeType), length);
  const getEntries = memoize(() => (entryCount > 0 ? values.read(0, entryCount) : createPlaceholder(dtype)));
  return {
    length,
    addChunkEnds: codes.addChunkEnds,
    read(start, end) {
      const slice = codes.read(start, end);
      return takeEntries(getEntries(), entryCount, getPhysical(slice), slice.validity);
    },
  };
}

/** The second child holds statistics, which cannot be verified and are ignored. */
const readZoned = ({ dtype, length, readChild }: LayoutContext): Layout => readChild(0, dtype, length);

const LAYOUT_READERS = new Map([
  ['vortex.flat', readFlat],
  ['vortex.chunked', readChunked],
  ['vortex.struct', readStruct],
  ['vortex.dict', readDictionary],
  ['vortex.zoned', readZoned],
  ['vortex.stats', readZoned],
]);

export function readLayout(file: VortexFile, table: Table, dtype: DType, depth = 0): Layout {
  const id = file.layoutIds.getId(table);
  const read = LAYOUT_READERS.get(id);
  if (!read) throw createUnsupportedError(`Vortex's layout ${id}`);
  if (depth > MAX_DEPTH) throw createCorruptionError(`${id} has nesting depth ${depth}, expected at most ${MAX_DEPTH}`);
  const children = table.getTables(3);
  const readChild: LayoutContext['readChild'] = (i, type, length) => {
    if (i >= children.length)
      throw createCorruptionError(`${id} has ${children.length} children, expected at least ${i + 1}`);
    const layout = readLayout(file, children[i], type, depth + 1);
    if (length === undefined || layout.length === length) return layout;
    throw createCorruptionError(`child ${i} of ${id} has ${layout.length} rows, expected ${length}`);
  };
  return read({ file, table, dtype, length: table.getUint(1, 8), childCount: children.length, readChild });
}
