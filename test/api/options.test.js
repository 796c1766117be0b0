import { Column, compress, compressAsync, decompress, decompressAsync, estimate, Mask, open, t } from 'lanepack';
import { BitPacked, FoR } from 'lanepack/encodings';
import { expect, test } from 'vitest';

const values = Int32Array.of(1, 2, 3);
const bytes = compress(values);
const column = open(bytes);

test.each([
  ['compress', (options) => compress(values, options), 'tpye', 'type'],
  ['estimate', (options) => estimate(values, options), 'editon', 'edition'],
  ['open', (options) => open(bytes, options), 'maxbytes', 'maxBytes'],
  ['decompress', (options) => decompress(bytes, options), 'intoo', 'into'],
  ['compressAsync', (options) => compressAsync(values, options), 'thread', 'threads'],
  ['decompressAsync', (options) => decompressAsync(bytes, options), 'singal', 'signal'],
  ['Column.from', (options) => Column.from(values, options), 'schema', 'type'],
  ['Column.builder', (options) => Column.builder(t.i32, options), 'scheme', 'schemes'],
  ['decode', (options) => column.decode(options), 'fil', 'fill'],
  ['toArray', (options) => column.toArray(options), 'max_bytes', 'maxBytes'],
  ['cast', (options) => column.cast(t.f64, options), 'max', 'maxBytes'],
  ['sum', (options) => column.sum(options), 'bigInt', 'bigint'],
  ['indices', (options) => Mask.from([1]).indices(options), 'limit', 'maxBytes'],
  ['FoR.encode', (options) => FoR.encode(values, options), 'pack', 'packed'],
  ['FoR.encodeChunked', (options) => FoR.encodeChunked(values, options), 'valid', 'validity'],
  ['BitPacked.encode', (options) => BitPacked.encode(values, options), 'typ', 'type'],
  ['BitPacked.encodeBlocked', (options) => BitPacked.encodeBlocked(values, options), 'valid', 'validity'],
])('%s names an unknown option and the nearest valid one', async (name, call, unknownName, nearestName) => {
  const error = await Promise.try(call, { [unknownName]: undefined }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(TypeError);
  expect(error.message).toContain(`${name} has no option '${unknownName}'; the nearest valid name is '${nearestName}'`);
  await call({ [nearestName]: undefined });
});
