import { Column, compress, decompress, estimate, LanepackError, open } from 'lanepack';
import { editions } from 'lanepack/schemes';
import { expect, test } from 'vitest';
import { recomputeChecksums } from '../support/frames.js';
import { createValueGenerator, expectColumn, expectRows, forRandomRows, randomType } from '../support/rows.js';

const pickRange = (random, length) =>
  [random(), random()].map((fraction) => Math.floor(fraction * (length + 1))).sort((a, b) => a - b);

test('rows of any type round-trip through every read path, sliced or not', async () => {
  forRandomRows(240, (type, rows, random, level) => {
    const bytes = compress(rows, { type, level });
    expectRows(decompress(bytes), rows);
    expect(estimate(rows, { type, level })).toBe(bytes.length);
    const column = open(bytes, { type, maxBytes: 1e9 });
    expect(column.type.name).toBe(type.name);
    expectColumn(column, rows);
    const [start, end] = pickRange(random, rows.length);
    const slice = column.slice(start, end);
    expectColumn(slice, rows.slice(start, end));
    expectRows([...column.cursor(start, end)], rows.slice(start, end));
    // Equal bytes show that nothing from outside the slice is left in them.
    // A slice of all rows is the column itself, whose bytes are already stored.
    const sliceBytes = Column.concat([slice]).toBytes();
    const sliceType = open(sliceBytes).type;
    expect(Buffer.compare(sliceBytes, compress(rows.slice(start, end), { type: sliceType, level }))).toBe(0);
    // The stored type, too, depends only on the visible rows.
    const visibleOnly = Column.from(rows.slice(start, end), { type });
    expect(open(Column.concat([visibleOnly]).toBytes()).type.name).toBe(sliceType.name);
    expectRows(open(sliceBytes, { type }).toArray(), rows.slice(start, end));
  });
});

test('the builder outputs the same bytes as compress, also after rejected rows', async () => {
  forRandomRows(60, (type, rows, random) => {
    const builder = Column.builder(type);
    const invalidate = (value) => {
      if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return Symbol('invalid');
      const last = Object.keys(value).at(-1);
      if (last === undefined) return Symbol('invalid');
      return Array.isArray(value)
        ? value.with(-1, invalidate(value.at(-1)))
        : { ...value, [last]: invalidate(value[last]) };
    };
    for (const row of rows) {
      if (random() < 0.05) expect(() => builder.push(invalidate(row))).toThrow(`Row ${builder.length}`);
      builder.push(row);
    }
    expect(Buffer.compare(builder.finish().toBytes(), compress(rows, { type }))).toBe(0);
  });
});

test('the core edition round-trips its types, and uses only its own encodings', async () => {
  const check = (type, rows, random) => {
    const column = Column.from(rows, { type, edition: 'core' });
    expectColumn(column, rows);
    const [start, end] = pickRange(random, rows.length);
    const slice = open(column.slice(start, end).toBytes());
    expectRows(slice.toArray(), rows.slice(start, end));
    expect([...column.encodings(), ...slice.encodings()].filter((id) => !editions.core.has(id))).toEqual([]);
  };
  forRandomRows(50, check, true);
});

test('columns of different types concatenate, unless no type holds both', async () => {
  let joinedCount = 0;
  forRandomRows(70, (type, rows, random) => {
    const otherType = random() < 0.3 ? type : randomType(random, 2);
    // Dates change their JS type where they meet timestamps, which instants.test.js covers.
    const typeNames = type.name + otherType.name;
    if (otherType !== type && typeNames.includes('date') && typeNames.includes('timestamp')) return;
    const others = Array.from({ length: 30 }, createValueGenerator(otherType, random));
    const columns = [Column.from(rows, { type }), Column.from(others, { type: otherType }).slice(3)];
    let column;
    try {
      column = Column.concat([...columns, columns[0]]);
    } catch (error) {
      return expect(error.message).toMatch(/^No type holds both/);
    }
    joinedCount++;
    const all = [...rows, ...others.slice(3), ...rows];
    expectColumn(column, all);
    const bytes = column.toBytes();
    expect(Buffer.compare(bytes, compress(all, { type: open(bytes).type }))).toBe(0);
  });
  expect(joinedCount).toBeGreaterThan(50);
});

test('corrupt contents with a valid checksum return values or throw an expected error', async () => {
  forRandomRows(100, (type, rows, random, level) => {
    const bytes = compress(rows.slice(0, 130), { type, level });
    for (let attempt = 0; attempt < 10; attempt++) {
      const corrupted = bytes.slice();
      corrupted[10 + Math.floor(random() * (bytes.length - 14))] ^= 1 << Math.floor(random() * 8);
      try {
        const column = open(recomputeChecksums(corrupted), { maxBytes: 1e6 });
        expect(column.toArray().length).toBe(column.length);
        if (column.length > 0) column.get(column.length - 1);
        column.slice(Math.min(1, column.length)).toBytes();
      } catch (error) {
        if (!(error instanceof LanepackError) && !/maxBytes|edition/.test(error.message)) throw error;
      }
    }
  });
});
