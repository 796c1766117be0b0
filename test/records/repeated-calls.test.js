// `compress` reuses types and builders between calls, which must never show in its results.
import { Column, compress, decompress, open, t } from 'lanepack';
import { expect, test } from 'vitest';
import { TypeInference } from '../../lib/builders/infer.ts';
import { generateArray, pickRandom, randomInt } from '../support/numbers.js';
import { expectRows, forEachSeed } from '../support/rows.js';

const VALUES = [
  1,
  2.5,
  null,
  undefined,
  'a',
  true,
  1n,
  2n ** 63n,
  [],
  [1],
  [null],
  {},
  { x: 1, y: 2 },
  { y: 1, x: 2 },
  { x: 1 },
  { y: 1 },
];

test('the inferred type and the bytes do not depend on earlier calls', () => {
  forEachSeed(300, 1, (random) => {
    const choices = generateArray(2, () => generateArray(3, () => pickRandom(random, VALUES)));
    const createRow = () => ({ a: pickRandom(random, choices[0]), id: 1, b: pickRandom(random, choices[1]) });
    for (let input = 0; input < 8; input++) {
      const rows = generateArray(1 + randomInt(random, 5), createRow);
      const inference = new TypeInference();
      inference.addRows(rows, 0, rows.length);
      const expected = compress(rows, { type: inference.getType() });
      for (let call = 0; call < 3; call++) expect(Buffer.compare(compress(rows), expected)).toBe(0);
    }
  });
});

test('a builder is correct after a rejected call, and after its type has been compiled', () => {
  const type = t.struct({ name: t.string, tags: t.optional(t.list(t.string)) });
  for (let call = 0; call < 30; call++) {
    const rows = generateArray(call * 3 + 1, (i) => ({ name: `é${call}`.repeat(i), ...(i % 2 && { tags: [`${i}`] }) }));
    expectRows(decompress(compress(rows, { type })), rows);
    if (call % 4 === 0)
      expect(() => compress([...rows, { name: 1 }], { type })).toThrow(`Row ${rows.length}, field name`);
  }
});

test('the generated loop for records gives the bytes and the errors of the builder', () => {
  const fields = { a: t.f64, b: t.nullable(t.i16), text: t.string, c: t.u32, d: t.nullable(t.date), e: t.bool };
  const type = t.struct(fields);
  const ODD_VALUES = [null, undefined, -0, 0.5, -1, 40_000, 2 ** 32, 7n, 'x', true, new Date(5), Number.NaN];
  forEachSeed(150, 3, (random) => {
    const rows = generateArray(600, (i) => ({
      a: i / 4,
      b: i % 5 ? -i : null,
      text: `${i}`,
      c: 2 ** 31 + i,
      d: i % 3 ? new Date(i) : null,
      e: i % 7 === 0,
    }));
    rows[randomInt(random, 600)][pickRandom(random, [...Object.keys(fields), 'other'])] = pickRandom(
      random,
      ODD_VALUES,
    );
    rows[300] = { e: true, ...rows[300] };
    const getResult = (write) => {
      try {
        return Buffer.from(write()).toString('hex');
      } catch (error) {
        return error.message;
      }
    };
    const builder = Column.builder(type);
    const expected = getResult(() => {
      for (const row of rows) builder.push(row);
      return builder.finish().toBytes();
    });
    expect(getResult(() => compress(rows, { type }))).toBe(expected);
  });
});

test('a getter may compress rows of the same type', () => {
  let options;
  const row = {
    a: 1,
    get b() {
      return decompress(compress([{ a: 8, b: 9 }], options))[0].b;
    },
  };
  for (options of [{}, { type: t.struct({ a: t.f64, b: t.f64 }) }])
    for (let call = 0; call < 3; call++) expect(decompress(compress([row], options))).toEqual([{ a: 1, b: 9 }]);
});

const OPTIONAL_FIELDS = Object.fromEntries(generateArray(20, (i) => [`k${i}`, t.optional(i % 2 ? t.string : t.f64)]));
const SPARSE_TYPE = t.struct({ id: t.f64, ...OPTIONAL_FIELDS, constructor: t.optional(t.f64) });

test('a struct of mostly optional fields round-trips in any key order, and a rejected row leaves no trace', () => {
  forEachSeed(20, 2, (random) => {
    const createEntry = (key = randomInt(random, 20)) => [`k${key}`, key % 2 ? `v${key}` : random()];
    const createRow = (id) => ({ ...Object.fromEntries(generateArray(3, () => createEntry())), id });
    const rows = generateArray(pickRandom(random, [1, 50, 1500]), createRow);
    const builder = Column.builder(SPARSE_TYPE);
    for (const row of rows) {
      if (random() < 0.1) expect(() => builder.push({ ...row, other: 1 })).toThrow(/field other: the type has no such/);
      builder.push(row);
    }
    const bytes = compress(rows, { type: SPARSE_TYPE });
    expect(Buffer.compare(builder.finish().toBytes(), bytes)).toBe(0);
    expectRows(open(bytes).toArray(), rows);
    expectRows(decompress(compress(rows)), rows);
  });
});

test('a struct of mostly optional fields reads getters and hidden properties, and names invalid fields', () => {
  class Event {
    id = 1;
    get k0() {
      return 5;
    }
  }
  const hidden = Object.defineProperty({ id: 2, k3: undefined }, 'k1', { value: 'x' });
  const write = (rows) => compress(rows, { type: SPARSE_TYPE });
  expect(decompress(write([new Event(), hidden]))).toStrictEqual([
    { id: 1, k0: 5 },
    { id: 2, k1: 'x' },
  ]);
  expect(() => write([{ id: 1 }, { k0: 1 }])).toThrow(/Row 1, field id: .*undefined/);
  expect(() => write([{ id: 1, k1: 1 }])).toThrow(/Row 0, field k1: .*a string/);
});

test('a declared struct of many optional fields reads them through a Proxy that has only a get trap', () => {
  const type = t.struct(Object.fromEntries(Array.from({ length: 60 }, (_, i) => [`k${i}`, t.optional(t.i32)])));
  const row = new Proxy({}, { get: (_, key) => (key === 'k1' ? 3 : undefined) });
  expect(decompress(compress([{ k9: 1 }, row], { type }))).toEqual([{ k9: 1 }, { k1: 3 }]);
});
