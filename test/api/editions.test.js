import { compress, compressAsync, decompress, open } from 'lanepack';
import { expect, test } from 'vitest';

test('an edition is checked against the type of all rows, not that of a sample', async () => {
  const rows = Array.from({ length: 5000 }, (_, i) => ({ [`k${i}`]: 1 }));
  const bytes = compress(rows, { edition: 'core' });
  expect(open(bytes).type.name).toBe('map(f64)');
  expect(decompress(bytes)).toEqual(rows);
  expect(await compressAsync(rows, { edition: 'core' })).toEqual(bytes);
  expect(() => compress(rows.slice(0, 40), { edition: 'core' })).toThrow('cannot express optional(f64)');
});
