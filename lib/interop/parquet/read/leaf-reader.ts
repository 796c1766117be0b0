// Reads ranges of the non-null values of a column chunk.

import { scratch } from '../../../addon/scratch.ts';
import { Span } from '../../../addon/span.ts';
import { getTakenByteLength, getValueBytes, takeBinaryValuesInto } from '../../../arrays/binary.ts';
import { BinaryArray } from '../../../arrays/canonical.ts';
import { concatArrays } from '../../../arrays/concat.ts';
import { PrimitiveArray } from '../../../arrays/physical-array.ts';
import { allocateIndices } from '../../../arrays/selection.ts';
import { takeValues } from '../../../arrays/take.ts';
import { numberTypes, viewAsTypedArray } from '../../../types/numbers.ts';
import { type Type, t } from '../../../types/type.ts';
import type { ChunkReader } from '../../arrow/chunk-merger.ts';
import type { RowGroupBudget } from '../../arrow/reader.ts';
import { addFieldPath } from '../../field-errors.ts';
import { findUpperBound } from '../../search.ts';
import type { ColumnChunk, Leaf, ValueRun } from './column-chunk.ts';
import { convertValues } from './convert.ts';
import type { Values } from './values.ts';

function readNumbers(
  entries: PrimitiveArray,
  run: ValueRun,
  start: number,
  end: number,
  budget: RowGroupBudget,
): Values {
  budget.add(entries.byteWidth * (end - start));
  const output = scratch.allocate(entries.byteWidth, end - start);
  if (run.indices) takeValues(entries.values, run.indices.slice(start, end), output.array, output.byteOffset);
  else entries.read(start - run.start, end - run.start, output.array, output.byteOffset);
  return new PrimitiveArray(output);
}

function readByteArrays(
  entries: BinaryArray,
  run: ValueRun,
  start: number,
  end: number,
  budget: RowGroupBudget,
): Values {
  budget.add(4 * (end - start));
  if (!run.indices) return sliceByteArrays(entries, start - run.start, end - run.start, budget);
  const indices = run.indices.slice(start, end);
  const byteLength = getTakenByteLength(entries, indices);
  budget.add(byteLength);
  const output = new BinaryArray(scratch.allocate(4, indices.length + 1), scratch.allocate(1, byteLength));
  takeBinaryValuesInto(entries, indices, output);
  return output;
}

/** Borrows the data. */
function sliceByteArrays(values: BinaryArray, start: number, end: number, budget: RowGroupBudget): BinaryArray {
  const data = getValueBytes(values, start, end);
  budget.add(data.length);
  const source = viewAsTypedArray(values.offsets.slice(start, end + 1), numberTypes.i32);
  const offsets = allocateIndices(source.length);
  for (let i = 0; i < offsets.length; i++) offsets[i] = source[i] - source[0];
  return new BinaryArray(Span.of(offsets), data);
}

/** The values `[start, end)`, at least one. Numbers are aligned, and in scratch memory. `runEnds` has the end of each run. */
function readValues(
  runs: readonly ValueRun[],
  runEnds: readonly number[],
  start: number,
  end: number,
  budget: RowGroupBudget,
): Values {
  const parts: Values[] = [];
  for (let index = findUpperBound(runEnds, start); index < runs.length && runs[index].start < end; index++) {
    const run = runs[index];
    const { entries } = run;
    const range = [Math.max(start, run.start), Math.min(end, run.end), budget] as const;
    parts.push(
      entries.kind === 'numbers' ? readNumbers(entries, run, ...range) : readByteArrays(entries, run, ...range),
    );
  }
  return concatArrays(parts, parts[0].kind === 'numbers' ? t.u8 : t.binary) as Values;
}

export function createLeafReader({ runs, valueCount }: ColumnChunk, leaf: Leaf, type: Type): ChunkReader {
  const runEnds = runs.map(({ end }) => end);
  return {
    length: valueCount,
    read(start, end, budget) {
      try {
        return convertValues(readValues(runs, runEnds, start, end, budget), leaf, type, budget);
      } catch (error) {
        throw addFieldPath(error, leaf.path);
      }
    },
  };
}
