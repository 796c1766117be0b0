import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as flechette from '@uwdata/flechette';
import * as apache from 'apache-arrow';
import { Column, compress, open, t } from 'lanepack';
import { fromArrow, toArrow } from 'lanepack/arrow';
import { createWriter, openFile, readBatches } from 'lanepack/io';
import { fromParquet, toParquet } from 'lanepack/parquet';
import { describe, expect, test } from 'vitest';
import { MemorySink } from '../../lib/serde/sinks.ts';
import { FileWriter } from '../../lib/serde/write.ts';
import { appendBatches, createPath, toStream } from '../append/support.js';
import { createCliFixture } from '../cli/command.js';
import { decodeFile } from '../format/reference-decoder/file.js';
import { writeToBytes } from '../io/support.js';
import { createRandom, generateArray } from '../support/numbers.js';

import { catchUnsupported } from '../support/readers.js';
import { expectRows, forRandomRows } from '../support/rows.js';
import { createTempDirectory } from '../support/temp-directory.js';
import { createTypedSamples } from '../support/typed-samples.js';
import { toWellFormedType, toWellFormedValue } from '../support/well-formed.js';
import { addRandomMetadata } from './random-metadata.js';
import { createDictionaryTable, createLayoutTable, LEVELS } from './tables.js';

const readSchema = (ipc) => flechette.tableFromIPC(ipc).schema;

/** Dictionary ids are not part of a type. */
const normalize = (value) =>
  JSON.parse(
    JSON.stringify(value, (key, child) => {
      if (['id', 'version', 'endianness', 'typeMap'].includes(key) || typeof child === 'function') return undefined;
      return child instanceof Map ? (child.size > 0 ? [...child] : null) : child;
    }),
  );

const getSchema = (column) => normalize(readSchema(toArrow(column)));
const getField = (column, name) => getSchema(column).fields.find((field) => field.name === name);
const getDictionary = (column) => [...flechette.tableFromIPC(toArrow(column)).children[0].data[0].dictionary];
const readStream = (bytes) => Array.fromAsync(readBatches(toStream(bytes)));
const containsText = (bytes, text) => Buffer.from(bytes).includes(text);

const ipc = createLayoutTable(60);
const expectedSchema = normalize(readSchema(ipc));
const table = fromArrow(ipc);

describe('every type, name and entry of the schema survives', () => {
  test.each([
    ['toBytes', (column) => column],
    ['slice', (column) => column.slice(1, 50)],
    ['filter', (column) => column.filter(column.field('months').compare('>', 3))],
    ['take', (column) => column.take(generateArray(40, (i) => (i * 7) % 60))],
    ['select of every field', (column) => column.select(column.type.names)],
    ['concat', (column) => Column.concat([column, Column.from([]), open(column.toBytes()), fromArrow(ipc)])],
  ])('%s', (_, derive) => {
    const derived = derive(table);
    for (const column of [derived, open(derived.toBytes())]) {
      expect(getSchema(column)).toEqual(expectedSchema);
      expectRows(fromArrow(toArrow(column, { format: 'file' })).toArray(), derived.toArray());
    }
  });

  test('objects of flechette and apache-arrow', () => {
    expect(getSchema(fromArrow(flechette.tableFromIPC(ipc)))).toEqual(expectedSchema);
    const supported = table.select(['price', 'level', 'large', 'day64', 'id', 'tags', 'span']);
    expect(getSchema(fromArrow(apache.tableFromIPC(toArrow(supported))))).toEqual(getSchema(supported));
  });

  test('createWriter and openFile', async () => {
    const path = join(createTempDirectory(), 'a.lpk');
    const writer = createWriter(path);
    await writer.write(table.slice(0, 30));
    await writer.write(table.slice(30));
    await writer.close();
    await using file = await openFile(path);
    expect(getSchema(await file.read())).toEqual(expectedSchema);
    expect(getField(await file.read({ fields: ['id'], where: [['months', '>', 50]] }), 'id')).toEqual(
      getField(table, 'id'),
    );
  });

  test('readBatches of a stream', async () => {
    const [newPath, convertedPath] = [createPath(), createPath(table.toBytes())];
    for (const path of [newPath, newPath, convertedPath]) await appendBatches(path, [table, table]);
    const files = [table.toBytes(), await writeToBytes([table], { rowGroupSize: 20 })];
    for (const bytes of [...files, readFileSync(newPath), readFileSync(convertedPath)]) {
      for (const batch of await readStream(bytes)) expect(getSchema(batch)).toEqual(expectedSchema);
      decodeFile(bytes);
    }
    // Neither the only row group nor one with unchanged metadata repeats it.
    expect(files.map((bytes) => Buffer.from(bytes).toString('latin1').split('"column"').length - 1)).toEqual([1, 2]);
  });

  test('the command, with zstd', () => {
    const { run, runSuccessfully, read } = createCliFixture({ 'a.arrows': ipc });
    runSuccessfully('compress a.arrows a.lpk');
    runSuccessfully('decompress a.lpk b.arrow --compression zstd');
    const copy = fromArrow(read('b.arrow'));
    expect(getSchema(copy)).toEqual(expectedSchema);
    expectRows(copy.toArray(), table.toArray());
    expect(run('decompress a.lpk c.arrow --compression gzip').errors).toContain('none or zstd');
  });

  test('field, also of a nested struct', () => {
    for (const [index, name] of table.type.names.entries()) {
      const [field] = getSchema(open(table.field(name).toBytes())).fields;
      expect(field).toEqual({ ...expectedSchema.fields[index], name: 'values' });
    }
    expect(getField(table.field('nested').field('kind'), 'values').type.typeId).toBe(flechette.Type.Dictionary);
  });
});

test('other readers get the same values', () => {
  const readRows = (bytes) => flechette.tableFromIPC(bytes, { useBigInt: true }).children.map((column) => [...column]);
  expect(readRows(toArrow(table))).toEqual(readRows(ipc));
});

test('string views stay views, with or without a data buffer', () => {
  for (const maxLength of [6, 20]) {
    const rows = generateArray(50, (i) => (i % 7 === 5 ? null : 'é'.repeat(i % (maxLength + 1))));
    const copy = apache
      .tableFromIPC(toArrow(fromArrow(apache.vectorFromArray(rows, new apache.Utf8View()))))
      .getChildAt(0);
    expect([`${copy.type}`, [...copy]]).toEqual(['Utf8View', rows]);
  }
});

test('repeated names get a suffix, which toArrow removes', () => {
  const source = flechette.tableFromArrays({ a: [1], a_1: [2] }).selectAt([0, 1, 0, 0]);
  const column = fromArrow(source);
  expect(column.toArray()).toEqual([{ a: 1, a_1: 2, a_2: 1, a_3: 1 }]);
  expect(getSchema(column).fields.map(({ name }) => name)).toEqual(['a', 'a_1', 'a', 'a']);
});

test('a value that is not UTF-8 keeps its bytes', () => {
  const bytes = Buffer.from(ipc);
  bytes.write('ff80c0', bytes.indexOf('schema value'), 'hex');
  expect(containsText(toArrow(open(fromArrow(bytes).toBytes())), Buffer.from('\xff\x80\xc0ema value', 'latin1'))).toBe(
    true,
  );
});

test('a cast drops the metadata of the fields whose type changes, and concat of those that disagree', () => {
  const pair = table.select(['id', 'months']);
  const cast = pair.cast(t.struct({ id: pair.type.fields.id, months: t.nullable(t.f64) }));
  expect(getSchema(cast).fields).toMatchObject([getField(table, 'id'), { metadata: null }]);
  const ids = pair.field('id');
  for (const column of [ids.cast(t.nullable(t.binary)), Column.concat([ids, Column.from([null], { type: ids.type })])])
    expect(getField(column, 'values').metadata).toBeNull();
});

test('the bytes of a select hold no metadata of other fields or of the schema', () => {
  const selected = table.select(['price']);
  for (const text of ['arrow.uuid', 'schema value']) {
    expect(containsText(table.toBytes(), text)).toBe(true);
    expect([selected.toBytes(), toArrow(selected)].some((bytes) => containsText(bytes, text))).toBe(false);
  }
});

test('metadata is checksummed, and a column without any has the bytes of compress', () => {
  const bytes = Buffer.from(table.toBytes());
  bytes[bytes.indexOf('schema value')] ^= 1;
  expect(() => open(bytes)).toThrow(/checksum/);
  const rows = [{ a: [1.5], b: 'x' }];
  expect(fromArrow(toArrow(Column.from(rows))).toBytes()).toEqual(compress(rows));
});

test.each([
  ['{"column":', 'expected JSON'],
  ['{"column":[[["key",1]],[]]}', 'expected a string'],
  ['{"column":[[],[["x",null]]]}', 'expected an array'],
  ['{"column":[[],[],["?"],true]}', 'expected base64'],
  [`{"column":${'[[],[["x",'.repeat(900)}[[],[]]${']]]'.repeat(900)}}`, 'levels deep'],
])('invalid metadata under a valid checksum is corrupt (%#)', (json, message) => {
  const { descriptor } = Column.getData(Column.from([{ x: 1 }]));
  const bytes = new FileWriter(new MemorySink(), undefined).end(descriptor, Buffer.from(json)).finish();
  expect(() => open(bytes)).toThrow(
    expect.objectContaining({ code: 'ERR_CORRUPT', message: expect.stringContaining(message) }),
  );
});

test('the reference decoder reads the metadata', () => {
  const { metadata, values } = decodeFile(table.select(['level']).toBytes());
  const { entries, dictionary, isOrdered } = metadata.children.get('level');
  expect([entries.get('lanepack:indices'), dictionary.map(String), isOrdered]).toEqual(['u8', LEVELS, true]);
  expect(values).toEqual(table.select(['level']).toArray());
});

test('no metadata changes the values that toArrow writes', () => {
  const random = createRandom(5);
  const check = (type, rows) => {
    const column = addRandomMetadata(Column.from(rows, { type }), random);
    const bytes = catchUnsupported(() => toArrow(column));
    // A union of another layout lacks the hints that its type needs.
    if (!/union|enum/.test(type.name)) expectRows(fromArrow(bytes).toArray(), rows);
  };
  forRandomRows(300, (type, rows) => check(toWellFormedType(type), toWellFormedValue(rows)));
  for (const { type, rows } of createTypedSamples(30)) check(type, rows);
});

test.each([10, 100])('row groups of %i rows have no metadata of a field that a slice lacks', async (rowGroupSize) => {
  const rows = generateArray(30, (id) => (id < 29 ? { id } : { id, secretField: 'x' }));
  const source = flechette.tableFromIPC(toArrow(Column.from(rows)));
  source.schema.metadata = new Map([['columns', 'id,secretField']]);
  for (const field of source.schema.fields) field.metadata = new Map([...(field.metadata ?? []), ['note', field.name]]);
  const bytes = await writeToBytes([fromArrow(source).slice(0, 25)], { rowGroupSize });
  expect(containsText(bytes, 'secretField')).toBe(false);
  for (const batch of await readStream(bytes)) expect(getSchema(batch)).toEqual(getSchema(open(bytes)));
});

describe('dictionaries', () => {
  const readStored = (column) => decodeFile(column.toBytes()).metadata.children.get('x').dictionary?.map(String);
  const isOrdered = (column) => getField(column, 'x').type.ordered;
  const levels = fromArrow(createDictionaryTable([...LEVELS, 'unused'], [2, 0, 2, 1], true));

  test('the order is kept for the values that occur, and no others are stored or written', () => {
    for (const [column, expected] of [
      [levels, LEVELS],
      [levels.slice(0, 2), ['low', 'high']],
      [levels.take([3]), ['medium']],
    ]) {
      expect([readStored(column), getDictionary(column), isOrdered(column)]).toEqual([expected, expected, true]);
    }
  });

  test('an unordered one is stored only if it differs from the order of first occurrence', () => {
    const [sorted, inOrderOfUse] = [
      [1, 0],
      [0, 1],
    ].map((codes) => fromArrow(createDictionaryTable(['a', 'b'], codes, false)));
    expect([sorted, inOrderOfUse].map(readStored)).toEqual([['a', 'b'], undefined]);
    expect([sorted, inOrderOfUse].map(getDictionary)).toEqual([
      ['a', 'b'],
      ['a', 'b'],
    ]);
  });

  test('a concatenation is ordered only if one input has the order of all values', () => {
    const [lowAndHigh, medium] = [levels.slice(0, 2), levels.slice(3)].map((column) => open(column.toBytes()));
    expect(isOrdered(Column.concat([lowAndHigh, medium]))).toBe(false);
    const column = Column.concat([lowAndHigh, medium, levels]);
    expect([isOrdered(column), getDictionary(column)]).toEqual([true, LEVELS]);
  });

  test('rows that a writer adds keep the field a dictionary, but a new value has no order', async () => {
    const path = join(createTempDirectory(), 'a.lpk');
    const writer = createWriter(path);
    await writer.write(levels.slice(0, 2));
    await writer.write([{ x: 'new' }]);
    await writer.close();
    await using file = await openFile(path);
    const column = await file.read();
    expect([isOrdered(column), getDictionary(column)]).toEqual([false, ['low', 'high', 'new']]);
  });

  test('each batch of a stream has the order of its values, also if a worker compressed it', async () => {
    const codes = generateArray(2 * 65_536, (i) => (i < 65_536 ? 2 : 2 - (i % 3)));
    const column = fromArrow(createDictionaryTable(LEVELS, codes, true));
    const bytes = await writeToBytes([column], { level: 'compact' });
    const batches = await readStream(bytes);
    expect(batches.map(isOrdered)).toEqual([true, true]);
    expect(batches.map(getDictionary)).toEqual([['high'], LEVELS]);
  });

  test('Parquet keeps the order of the values that it has, unless its first row group lacks one', async () => {
    const copyRows = async (column) => {
      const copy = await fromParquet(await toParquet(column));
      expect(copy.slice(copy.length - 2).toArray()).toEqual(column.slice(column.length - 2).toArray());
      return [isOrdered(copy), getDictionary(copy)];
    };
    const column = fromArrow(createDictionaryTable(LEVELS, [2, 0, 1, 2], true));
    expect(await copyRows(column)).toEqual([true, LEVELS]);
    expect(await copyRows(column.slice(0, 2))).toEqual([true, ['low', 'high']]);
    const codes = new Int8Array(2 ** 19 + 1).fill(2, 0, 2 ** 19);
    expect(await copyRows(fromArrow(createDictionaryTable(LEVELS, codes, true)))).toEqual([false, ['high', 'low']]);
  });

  test('a slice of a column chunk that is stored as a dictionary has only its own values', () => {
    const codes = generateArray(5000, (i) => (i < 10 ? 3 : (i * i) % 3));
    const stored = fromArrow(createDictionaryTable([null, ...LEVELS], codes, true));
    expect(stored.encodings().join()).toMatch(/dict/);
    const column = stored.slice(10, 4000);
    expect(getDictionary(column)).toEqual(['low']);
    expectRows(fromArrow(toArrow(stored)).toArray(), stored.toArray());
  });

  test('indices and run ends widen when the rows of several inputs exceed their type', () => {
    const parts = generateArray(3, (part) =>
      fromArrow(
        createDictionaryTable(
          generateArray(100, (i) => `${part}:${i}`),
          generateArray(100, (i) => i),
          false,
        ),
      ),
    );
    expect(getField(parts[0], 'x').type.indices.bitWidth).toBe(8);
    const runs = open(
      table
        .select(['runs'])
        .take(generateArray(40_000, (i) => i >> 10))
        .toBytes(),
    );
    expect(getField(Column.concat(parts), 'x').type.indices.bitWidth).toBe(16);
    expect(getField(runs, 'runs').type.children[0].type.bitWidth).toBe(32);
    for (const column of [Column.concat(parts), runs])
      expectRows(fromArrow(toArrow(column)).toArray(), column.toArray());
  });
});
