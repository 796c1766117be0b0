// Arrow tables whose types, names and metadata a lanepack type does not express.
import * as flechette from '@uwdata/flechette';
import * as apache from 'apache-arrow';
import { generateArray } from '../support/numbers.js';

const { dictionary, field, float64, int8, int16, int32, utf8, UnionMode, IntervalUnit } = flechette;

export const LEVELS = ['low', 'medium', 'high'];

const createUnion = (mode, children, getIndex) =>
  flechette.union(
    mode,
    children,
    children.map((_, i) => 9 - 2 * i),
    (value) => 9 - 2 * getIndex(value),
  );

const getLayouts = () => ({
  price: [flechette.decimal(9, 2, 32), (i) => BigInt(25 * i)],
  wide: [flechette.decimal(12, 0, 256), (i) => BigInt(-i)],
  level: [dictionary(utf8(), flechette.uint8(), true), (i) => LEVELS[i % 3]],
  codes: [dictionary(float64(), flechette.uint32()), (i) => (i % 4) / 2],
  large: [flechette.largeUtf8(), (i) => `é${i}`],
  bytes: [flechette.largeBinary(), (i) => Uint8Array.of(i)],
  day64: [flechette.dateMillisecond(), (i) => new Date(86_400_000 * i)],
  id: [flechette.fixedSizeBinary(16), (i) => new Uint8Array(16).fill(i)],
  months: [flechette.interval(IntervalUnit.YEAR_MONTH), (i) => i],
  span: [flechette.interval(IntervalUnit.MONTH_DAY_NANO), (i) => [i, -1, 2 ** 40]],
  tags: [
    flechette.list(field('element', dictionary(utf8(), int16()), true, new Map([['id', '7']]))),
    (i) => [`t${i % 4}`, null],
  ],
  ranges: [flechette.largeList(field('item', int8())), (i) => generateArray(i % 3, (item) => item)],
  lookup: [flechette.map(field('k', int32(), false), field('v', flechette.largeUtf8()), true), (i) => [[i, 'v']]],
  nested: [flechette.struct({ kind: dictionary(utf8(), int8()) }), (i) => ({ kind: `k${i % 2}` })],
  runs: [flechette.runEndEncoded(field('run_ends', int16(), false), field('values', utf8())), (i) => `r${i >> 3}`],
  either: [
    createUnion(UnionMode.Sparse, [field('n', float64()), field('s', utf8())], (value) => +(typeof value === 'string')),
    (i) => (i % 2 ? i : `${i}`),
  ],
  tagged: [
    createUnion(
      UnionMode.Dense,
      [field('small', int8()), field('real', float64())],
      (value) => +!Number.isInteger(value),
    ),
    (i) => (i % 100) / 2,
  ],
});

/** IPC bytes, in several record batches. */
export function createLayoutTable(rowCount) {
  const columns = Object.entries(getLayouts()).map(([name, [type, generate]]) => {
    const values = generateArray(rowCount, (i) => (i % 7 === 5 ? null : generate(i)));
    return [name, flechette.columnFromArray(values, type, { maxBatchRows: 25, useBigInt: true })];
  });
  const table = flechette.tableFromColumns(columns);
  table.schema.metadata = new Map([['schema key', 'schema value']]);
  table.schema.fields.find(({ name }) => name === 'id').metadata = new Map([['ARROW:extension:name', 'arrow.uuid']]);
  return flechette.tableToIPC(table, { format: 'stream' });
}

/** A table with the one field `x`. */
export function createDictionaryTable(entries, codes, isOrdered) {
  const data = apache.makeData({
    type: new apache.Dictionary(new apache.Utf8(), new apache.Int8(), 0, isOrdered),
    length: codes.length,
    data: Int8Array.from(codes),
    dictionary: apache.vectorFromArray(entries, new apache.Utf8()),
  });
  return new apache.Table({ x: new apache.Vector([data]) });
}
