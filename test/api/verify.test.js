import { Column, compress, open, t } from 'lanepack';
import { expect, test } from 'vitest';
import { allocateScratch, withScratch } from '../../lib/addon/scratch.ts';
import { BuilderContext } from '../../lib/builders/array-builder.ts';
import { RowGroupBuilder } from '../../lib/builders/row-group-builder.ts';
import { createJob } from '../../lib/column/compression-job.ts';
import { MemorySink } from '../../lib/serde/sinks.ts';
import { FileWriter } from '../../lib/serde/write.ts';

/** A file of `values` whose checksums are valid, but whose footer has the `statistic` of `otherValues`. */
function writeWithWrongStatistic(type, values, statistic, otherValues) {
  const compressField = (fieldValues) => {
    const builder = new RowGroupBuilder(type, new BuilderContext(allocateScratch, 'declared'), 0, fieldValues.length);
    return compressor.compress(builder.pushRows(fieldValues, 0, fieldValues.length).toCanonical(), type);
  };
  const { descriptor, compressor } = createJob([], { type: t.struct({ value: type }) });
  const file = new FileWriter(new MemorySink(), compressor);
  const produceChunk = () => ({ ...compressField(values), [statistic]: compressField(otherValues)[statistic] });
  withScratch(() => file.addChunks(descriptor, values.length, [produceChunk], true));
  return file.end(descriptor).finish();
}

test.each([
  [t.i32, [1, 5, 9], 'min', [2], 'minimum of a column chunk in the footer is 2, expected 1'],
  [t.i32, [1, 5, 9], 'max', [10], 'maximum of a column chunk in the footer is 10, expected 9'],
  [t.u64, [1n, 2n ** 63n], 'max', [5n], `is 5n, expected ${2n ** 63n}n`],
  [t.f64, [1, Number.NaN], 'max', [1], 'is 1, expected NaN'],
  [t.nullable(t.f32), [null, -0, 0], 'min', [0], 'is 0, expected -0'],
  [t.string, ['b', 'd'], 'min', ['c'], "is 'c', expected 'b'"],
  [t.optional(t.string), ['b', undefined, 'd'], 'max', ['c'], "is 'c', expected 'd'"],
  [t.binary, [Uint8Array.of(200)], 'max', [Uint8Array.of(100)], 'maximum'],
  [
    t.nullable(t.bool),
    [true, null],
    'nullCount',
    [true],
    'null count of a column chunk in the footer is 0, expected 1',
  ],
])('verify rejects a wrong statistic: $0.name, $2', (type, values, statistic, otherValues, message) => {
  open(writeWithWrongStatistic(type, values, statistic, values)).verify();
  const column = open(writeWithWrongStatistic(type, values, statistic, otherValues));
  expect(() => column.verify()).toThrow(
    expect.objectContaining({ code: 'ERR_CORRUPT', message: expect.stringContaining(message) }),
  );
});

test('verify accepts truncated text bounds, and chunks with no values', () => {
  const rows = ['a'.repeat(40), `${'z'.repeat(15)}\u{1f600}`, '\uffff', '\ud800'].map((text) => ({
    text,
    number: null,
  }));
  const type = t.struct({ text: t.string, number: t.nullable(t.f64) });
  for (const column of [open(compress(rows, { type })), ...rows.map((row) => Column.from([row], { type }))]) {
    expect(() => column.verify()).not.toThrow();
  }
});
