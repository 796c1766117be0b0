// The command's query options as random tokens, and the library's `where` option as random values, on a file with a
// field of each kind. A query that is accepted must run, and statistics must not change its result.
import { deepStrictEqual } from 'node:assert/strict';
import { UsageError } from '../../../lib/cli/errors.ts';
import { parseCondition } from '../../../lib/cli/query/conditions.ts';
import { applyGroups } from '../../../lib/cli/query/groups.ts';
import { parseSortOption } from '../../../lib/cli/query/keys.ts';
import { compress, t } from '../../../lib/index.ts';
import { createWriter, openFile } from '../../../lib/io.ts';
import { captureResult } from '../errors.js';
import { toSource } from '../sources.js';

const FIELDS = {
  id: [t.i32, (i) => i],
  big: [t.u64, (i) => 2n ** 64n - BigInt(1 + i)],
  real: [t.nullable(t.f32), (i) => [null, NaN, -0, Infinity][i] ?? (i === 0 ? null : i / 4)],
  half: [t.f16, (i) => i / 2],
  price: [t.decimal(30, 2), (i) => `${i - 9}.50`],
  'a b': [t.optional(t.string), (i) => (i % 7 ? `user-${i}` : "it's")],
  bytes: [t.binary, (i) => Uint8Array.of(i)],
  flag: [t.bool, (i) => i > 20],
  day: [t.date32, (i) => new Date(86_400_000 * i)],
  at: [t.timestamp('ns', 'UTC'), (i) => BigInt(i) * 10n ** 12n],
  date: [t.date, (i) => new Date(i * 1e7)],
  time: [t.time('s'), (i) => BigInt(1000 * i)],
  span: [t.duration('ms'), (i) => BigInt(1000 * (i - 9))],
  mixed: [t.union([t.f64, t.string]), (i) => (i % 2 ? i : `${i}`)],
  user: [t.nullable(t.struct({ id: t.u8 })), (i) => (i % 5 ? { id: i } : null)],
  tags: [t.list(t.string), () => ['a']],
};
const mapFields = (getValue) =>
  Object.fromEntries(Object.entries(FIELDS).map(([name, field]) => [name, getValue(field)]));
const type = t.struct(mapFields(([fieldType]) => fieldType));
const rows = Array.from({ length: 40 }, (_, i) => mapFields(([, generate]) => generate(i)));

const chunks = [];
const writer = createWriter(new WritableStream({ write: (chunk) => void chunks.push(chunk) }), {
  type,
  rowGroupSize: 8,
});
await writer.write(rows);
await writer.close();
const table = await openFile(toSource(Buffer.concat(chunks)));
/** A single frame has no statistics. */
const singleFrame = await openFile(toSource(compress(rows, { type })));

const NAMES = [...Object.keys(FIELDS).filter((name) => name !== 'a b'), '"a b"', 'user.id', '__proto__', 'id.id', "''"];
const OPERATORS = ['==', '=', '!=', '<', '<=', '>', '>=', 'in', 'contains', 'startsWith', 'endsWith'];
const TEXTS = [
  ...['0', '-0', '7', '-1', '2.5', '.5', '1e400', '1e-400', '1e999999999', '18446744073709551600', 'NaN', '-Infinity'],
  ...['true', 'null', 'user-1', "'it''s'", "''", "'12'", 'Bw==', '\ud800', '9'.repeat(400), '1970-01-09', '0000-01-01'],
  ...['1970-01-01T02:46:40Z', '1970-01-01T05:00:00.000000001+01:00', '+275761-01-01', '02:46:40', '24:00', 'PT1.0005S'],
];
const WIDTHS = ['0', '2', '0.5', '-1', '1e400', '1e-400', '1ns', '5m', '7d', '9'.repeat(30), `${'9'.repeat(30)}d`, ''];
const FUNCTIONS = ['count', 'countDistinct', 'sum', 'mean', 'min', 'max'];
const SYMBOLS = [...'(),:=\'"!', 'and', 'or', 'isNull', ''];
const VALUES = [
  ...[
    undefined,
    null,
    7,
    -0,
    NaN,
    2.5,
    2 ** 64,
    -(2n ** 200n),
    9n,
    'user-1',
    '1.5',
    '',
    '\ud800',
    true,
    Symbol.iterator,
  ],
  ...[new Date(1e8), new Date(NaN), Uint8Array.of(7), Float32Array.of(1), new Set([3, '4']), [], [7, null], [[7]], {}],
  ...[Object.create(null), Temporal.Instant.fromEpochMilliseconds(1e7), Temporal.PlainTime.from('02:00'), () => 1],
];

function generateWhereTokens(rng, depth) {
  const { pickRandom, oneIn } = rng;
  if (depth > 0 && oneIn(3))
    return [
      '(',
      ...generateWhereTokens(rng, depth - 1),
      pickRandom(['and', 'or']),
      ...generateWhereTokens(rng, 0),
      ')',
    ];
  return [pickRandom(NAMES), ...(oneIn(8) ? ['isNotNull'] : [pickRandom(OPERATORS), pickRandom(TEXTS)])];
}

function generateCondition(rng, depth) {
  const { pickRandom, oneIn, randomInt } = rng;
  if (oneIn(20)) return pickRandom(VALUES);
  if (depth > 0 && oneIn(4))
    return {
      [pickRandom(['and', 'or'])]: Array.from({ length: randomInt(3) }, () => generateCondition(rng, depth - 1)),
    };
  const pickOrInvalid = (items) => pickRandom(oneIn(20) ? VALUES : items);
  return [pickOrInvalid([...Object.keys(FIELDS), ['user', 'id']]), pickOrInvalid(OPERATORS), pickRandom(VALUES)];
}

function joinTokens(tokens, { oneIn, randomInt, pickRandom }) {
  const mutated = oneIn(4) ? tokens.toSpliced(randomInt(tokens.length), randomInt(2), pickRandom(SYMBOLS)) : tokens;
  return mutated.join(oneIn(20) ? '' : ' ');
}

async function filterRows(where) {
  const readIds = (file) => captureResult('where', async () => (await file.read({ where, fields: ['id'] })).toArray());
  const [actual, expected] = [await readIds(table), await readIds(singleFrame)];
  deepStrictEqual({ where, ids: actual.value }, { where, ids: expected.value });
  return actual.value !== undefined;
}

async function groupRows(rng) {
  const { pickRandom, oneIn } = rng;
  const key = oneIn(2) ? pickRandom(NAMES) : `${pickRandom(NAMES)}:${pickRandom(WIDTHS)}`;
  const call = oneIn(6)
    ? ['quantile(', pickRandom(NAMES), ',', pickRandom(TEXTS)]
    : [pickRandom(FUNCTIONS), '(', pickRandom(NAMES)];
  const options = { group: [joinTokens([key], rng)], aggregate: [joinTokens([...call, ')'], rng)] };
  const readGroups = (file) =>
    captureResult('groupBy', async () => (await (await applyGroups(file, [], options)).table.read()).toArray());
  const [actual, expected] = [await readGroups(table), await readGroups(singleFrame)];
  deepStrictEqual({ options, groups: actual.value }, { options, groups: expected.value });
  return actual.value !== undefined;
}

async function sortRows(rng) {
  const text = joinTokens([rng.pickRandom(NAMES), rng.pickRandom(['', ':desc', ':ASC', ':']), ',', 'id'], rng);
  const keys = parseSortOption(type, [text]);
  return (await table.read()).sortBy(keys).length === rows.length;
}

const QUERY_RUNNERS = [
  (rng) => filterRows([parseCondition(type, joinTokens(generateWhereTokens(rng, 2), rng))]),
  (rng) => filterRows([generateCondition(rng, 2)]),
  groupRows,
  sortRows,
];
let acceptedCount = 0;

export async function runCase(rng) {
  try {
    if (await rng.pickRandom(QUERY_RUNNERS)(rng)) acceptedCount++;
  } catch (error) {
    if (!((error.cause ?? error) instanceof UsageError)) throw error;
  }
}

export const finish = () => `${acceptedCount} queries were accepted`;
