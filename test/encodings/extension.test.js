import { Column, t } from 'lanepack';
import { expect, test, vi } from 'vitest';
import { PhysicalArray } from '../../lib/arrays/physical-array.ts';
import { createDerivedRowGroup, RowGroupView } from '../../lib/column/view.ts';
import { createNumericArray } from '../../lib/encodings/numeric.ts';

/** Row `i` is `i % 7`. It has only the two methods that every physical array needs. */
class ModuloArray extends PhysicalArray {
  byteWidth = 4;
  length = 5000;

  read(start, end, out, byteOffset) {
    const values = new Int32Array(out.buffer, out.byteOffset + byteOffset, end - start);
    for (let row = start; row < end; row++) values[row - start] = this.get(row);
  }

  get(row) {
    return row % 7;
  }
}

function createColumn(physical) {
  const { length } = physical;
  const view = new RowGroupView(t.i32, createDerivedRowGroup(t.i32, length), [], () =>
    createNumericArray(t.i32, physical),
  );
  const descriptor = { type: t.i32, container: 0, edition: 'latest', level: 'fast' };
  return new Column({ descriptor, slices: [{ view, start: 0, end: length, offset: 0 }], sizeAllowance: 0 });
}

const expected = Array.from({ length: 5000 }, (_, row) => row % 7);

test('an encoding that compute does not know gets every operation from the fallbacks', () => {
  const column = createColumn(new ModuloArray());
  expect(column.filter(column.compare('>', 4)).toArray()).toEqual(expected.filter((value) => value > 4));
  expect(column.take([4999, 3]).cast(t.f64).toArray()).toEqual([expected[4999], 3]);
  expect([column.sum(), column.max()]).toEqual([expected.reduce((sum, value) => sum + value), 6]);
});

test('compute calls the fused comparison of an encoding that it does not know', () => {
  const array = new ModuloArray();
  array.compareBlocks = (_predicate, start, end, out) =>
    out.array.fill(1, out.byteOffset, out.byteOffset + (end - start) / 8);
  const read = vi.spyOn(array, 'read');
  expect(createColumn(array).compare('==', 0).count()).toBe(5000 / 8);
  expect(read).not.toHaveBeenCalled();
});
