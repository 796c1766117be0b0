// Dictionary and run-end arrays: each row references a row of another array. The schemes detect the repetition again.
import type { CanonicalArray } from '../../arrays/canonical.ts';
import { allocateIndices, selectRange } from '../../arrays/selection.ts';
import type { ColumnMetadata } from '../../types/metadata.ts';
import { type Type, t } from '../../types/type.ts';
import { findUpperBound } from '../search.ts';
import { type ArrowArray, getIntegerType } from './arrays.ts';
import { addEntries, EntryKey } from './column-metadata.ts';
import { readDictionaryOrder } from './read-dictionary-order.ts';
import {
  type FieldContext,
  getChildContext,
  hasNulls,
  readBitmap,
  readValidity,
  type ValueReader,
  type ValueReaderFactory,
} from './reader.ts';
import type { ArrowType } from './schema.ts';
import {
  allocateDoubles,
  ChunkedSelection,
  checkBounds,
  filterSelection,
  getRow,
  intersectBits,
  type RowSelection,
  selectUntrustedIndices,
  takeIntegers,
} from './selection.ts';

type Read<F> = (array: ArrowArray, rows: RowSelection) => F;

/** Reads, with `read`, the rows that `rows` reference. */
type Dereference = <F extends CanonicalArray>(array: ArrowArray, rows: RowSelection, type: Type, read: Read<F>) => F;

function createIndirectReader(
  context: FieldContext,
  target: FieldContext,
  reader: ValueReader,
  dereference: Dereference,
  metadata: ColumnMetadata | undefined,
): ValueReader {
  const targetHasNulls = hasNulls(reader, target);
  return {
    type: reader.type,
    metadata,
    nulls: {
      mayOccur: targetHasNulls || context.arrays.some(({ validity }) => validity),
      readValidity(array, rows) {
        const bitmap = readBitmap(array, rows);
        const validRows = targetHasNulls && filterSelection(rows, bitmap);
        if (!validRows || validRows.count === 0) return bitmap;
        return intersectBits(
          bitmap,
          dereference(array, validRows, t.bool, (entries, codes) => readValidity(reader, entries, codes)),
        );
      },
    },
    readValues: (array, rows) => dereference(array, rows, reader.type, reader.readValues),
  };
}

/** A dictionary has several chunks if a stream has delta batches. */
const dereferenceCodes: Dereference = ({ values, dictionary }, rows, type, read) => {
  const codes = takeIntegers(values, rows);
  const selection = selectUntrustedIndices(codes);
  let entries = 0;
  const ends = dictionary.map(({ length }) => (entries += length));
  checkBounds(selection, entries);
  if (dictionary.length === 1) return read(dictionary[0], selection);
  const chunkIndices = allocateIndices(codes.length).map((_, i) => findUpperBound(ends, codes[i]));
  const localRows = codes.map((code, i) => code - (ends[chunkIndices[i] - 1] ?? 0));
  return new ChunkedSelection(dictionary.length, chunkIndices, localRows).take(type, (chunkIndex, chunkRows) =>
    read(dictionary[chunkIndex], chunkRows),
  );
};

export function createDictionaryReader(context: FieldContext, createChild: ValueReaderFactory): ValueReader {
  const field = { ...context.field, type: context.field.type.dictionary as ArrowType };
  const dictionaries = [...new Set(context.arrays.map(({ dictionary }) => dictionary))];
  const target = { ...context, field, arrays: dictionaries.flat() };
  const reader = createChild(target);
  const indexType = getIntegerType(context.field.type.indices as ArrowType);
  const metadata = {
    ...(addEntries(reader.metadata, [[EntryKey.indices, indexType.name]]) as ColumnMetadata),
    dictionary: readDictionaryOrder(context, dictionaries, reader),
  };
  return createIndirectReader(context, target, reader, dereferenceCodes, metadata);
}

const dereferenceRuns: Dereference = ({ children: [{ length, values }, entries] }, rows, _, read) => {
  checkBounds(selectRange(0, length), values.length);
  const ends = values.subarray(0, length);
  const runs = allocateDoubles(rows.count);
  for (let i = 0, run = 0, start = 0, end = 0; i < runs.length; i++) {
    const row = getRow(rows, i);
    if (row < start || row >= end) {
      run = findUpperBound(ends, row);
      [start, end] = [row, Number(ends[run] ?? 0)];
    }
    runs[i] = run;
  }
  const selection = selectUntrustedIndices(runs);
  checkBounds(selection, Math.min(length, entries.length));
  return read(entries, selection);
};

export function createRunEndReader(context: FieldContext, createChild: ValueReaderFactory): ValueReader {
  const values = getChildContext(context, 1);
  // As for a dictionary, the hints about the type of the values are on the field itself.
  const target = { ...values, field: { ...values.field, metadata: context.field.metadata } };
  const reader = createChild(target);
  const runEndType = getIntegerType(getChildContext(context, 0).field.type);
  const metadata = addEntries(reader.metadata, [[EntryKey.runEnds, runEndType.name]]);
  return createIndirectReader(context, target, reader, dereferenceRuns, metadata);
}
