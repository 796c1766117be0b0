// The clock advances only when the test sees a unit of work, so these count the work between turns of the event loop.
import { Readable } from 'node:stream';
import { Column, compress, compressAsync, decompressAsync, t } from 'lanepack';
import { openFile, readBatches } from 'lanepack/io';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { StepSizer } from '../../lib/async/steps.ts';
import { scheduler } from '../../lib/async/yield-scheduler.ts';
import { RowGroupBuilder } from '../../lib/builders/row-group-builder.ts';
import { FooterReader } from '../../lib/serde/footer.ts';
import { Frame } from '../../lib/serde/frame.ts';
import { FileWriter } from '../../lib/serde/write.ts';
import { createCountingSource, expectSameBytes, expectSameJson, ROW_GROUP_ROWS, writeToBytes } from '../io/support.js';
import { createRandom } from '../support/numbers.js';

const MAX_STALL_MS = 2;
const createRows = (length, createRow) => Array.from({ length }, (_, i) => createRow(i));

let timeMs = 0;

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
  return scheduler.yieldTurn();
});

/** Checks that `call` did at least `minTotalMs` of work, and little of it in any one turn. Returns its result. */
async function expectShortStalls(minTotalMs, call) {
  vi.spyOn(process, 'uptime').mockImplementation(() => timeMs / 1000);
  await scheduler.yieldTurn();
  const turnTimes = [timeMs];
  let immediate;
  const recordTurn = () => {
    if (timeMs > turnTimes.at(-1)) turnTimes.push(timeMs);
    immediate = setImmediate(recordTurn);
  };
  recordTurn();
  const result = await call().finally(() => clearImmediate(immediate));
  turnTimes.push(timeMs);
  expect(timeMs - turnTimes[0]).toBeGreaterThanOrEqual(0.99 * minTotalMs);
  expect(Math.max(...turnTimes.slice(1).map((time, i) => time - turnTimes[i]))).toBeLessThan(MAX_STALL_MS);
  return result;
}

/** Makes each call of a method take `getCostMs(...args)`. */
function addCost(prototype, methodName, getCostMs) {
  const method = prototype[methodName];
  vi.spyOn(prototype, methodName).mockImplementation(function (...args) {
    timeMs += getCostMs(...args);
    return method.apply(this, args);
  });
}

const createSlowRow = (id, costMs) => ({
  get id() {
    timeMs += costMs;
    return id;
  },
});

describe.each([
  ['compressAsync', compressAsync],
  ['a writer', (values, options) => writeToBytes([values], options)],
])('%s', (_, compressRows) => {
  test.each([{}, { type: t.struct({ id: t.f64 }) }])('yields while it reads slow rows, case %#', async (options) => {
    const rows = createRows(1000, (id) => createSlowRow(id, 0.05));
    expectSameBytes(await expectShortStalls(50, () => compressRows(rows, options)), compress(rows, options));
  });

  test('yields while it builds again for a row that widens the type', async () => {
    const rows = createRows(ROW_GROUP_ROWS + 9000, (id) => ({ id: id === ROW_GROUP_ROWS + 8000 ? null : id }));
    addCost(RowGroupBuilder.prototype, 'pushRows', (_rows, start, end) => 0.001 * (end - start));
    expectSameJson(await decompressAsync(await expectShortStalls(80, () => compressRows(rows))), rows);
  });

  test('yields between row groups of numbers', async () => {
    const values = new Uint8Array(20 * ROW_GROUP_ROWS);
    addCost(FileWriter.prototype, 'addRowGroup', () => 0.5);
    expectSameBytes(await expectShortStalls(10, () => compressRows(values)), compress(values));
  });

  test.each([
    ['wide records', createRows(300, (i) => Object.fromEntries(createRows(200, (field) => [`f${field}`, i % 7])))],
    ['long strings', createRows(4, (i) => `${i} words `.repeat(20_000))],
    ['deep lists', createRows(50, (i) => createRows(40, (j) => createRows(40, (k) => [i + j + k])))],
  ])('compresses %s on a worker', async (_, rows) => {
    const expected = compress(rows);
    const addRowGroup = vi.spyOn(FileWriter.prototype, 'addRowGroup');
    expectSameBytes(await compressRows(rows), expected);
    expect(addRowGroup).not.toHaveBeenCalled();
  });
});

describe('decompressAsync', () => {
  test('yields while it creates slow rows', async () => {
    const rows = createRows(300, (i) => createRows(20, (j) => new Date(i + j)));
    const bytes = compress(rows);
    class SlowDate extends Date {
      constructor(time) {
        super(time);
        timeMs += 0.005;
      }
    }
    vi.stubGlobal('Date', SlowDate);
    expectSameJson(await expectShortStalls(30, () => decompressAsync(bytes)), rows);
  });

  test('yields between the column chunks of wide records', async () => {
    const rows = createRows(2000, (i) => Object.fromEntries(createRows(100, (field) => [`f${field}`, i % 7])));
    const bytes = compress(rows);
    addCost(Frame.prototype, 'open', () => 0.1);
    expectSameJson(await expectShortStalls(10, () => decompressAsync(bytes)), rows);
  });
});

test.each([
  ['decompressAsync', async (bytes) => (await decompressAsync(bytes)).length],
  ['read', async (bytes) => (await (await openFile(createCountingSource(bytes))).read()).length],
  ['readBatches', async (bytes) => Column.concat(await Array.fromAsync(readBatches(Readable.from([bytes])))).length],
])('%s yields inside a long footer', async (_, countRows) => {
  const bytes = Column.concat(Array(400).fill(Column.from(new Uint8Array(ROW_GROUP_ROWS)))).toBytes();
  addCost(FooterReader.prototype, 'readRowGroup', () => 0.05);
  expect(await expectShortStalls(20, () => countRows(bytes))).toBe(400 * ROW_GROUP_ROWS);
});

test('a StepSizer covers each row once, whatever its steps take', () => {
  const random = createRandom(5);
  vi.spyOn(process, 'uptime').mockImplementation(() => timeMs / 1000);
  for (let trial = 0; trial < 200; trial++) {
    const [start, length, maxRowCount] = [100, 2000, 300].map((limit) => Math.floor(random() * limit));
    const rows = [];
    const steps = new StepSizer(maxRowCount + 1).forEachRange(start, start + length, (first, end) => {
      expect(end - first).toBeLessThanOrEqual(maxRowCount + 1);
      rows.push(...createRows(end - first, (i) => first + i));
      timeMs += [0, 0.01, 50][Math.floor(random() * 3)];
    });
    expect([...steps].length).toBeLessThanOrEqual(length);
    expect(rows).toEqual(createRows(length, (i) => start + i));
  }
});
