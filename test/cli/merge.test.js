import { chmodSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { compress, open } from 'lanepack';
import { expect, test } from 'vitest';
import { createCliFixture } from './command.js';

const createFixture = () =>
  createCliFixture({ 'a.lpk': compress([{ id: 1 }, { id: 3 }]), 'b.lpk': compress([{ id: 2, note: 'b' }]) });

test('sorts the rows of all inputs, with only the permissions that each has', () => {
  const { runSuccessfully, column, cwd } = createFixture();
  chmodSync(join(cwd, 'a.lpk'), 0o640);
  chmodSync(join(cwd, 'b.lpk'), 0o604);
  const { errors } = runSuccessfully('merge a.lpk b.lpk -s id:desc --level compact -o all.lpk');
  expect(errors).toContain('all.lpk: 3 rows from 2 files');
  expect(column('all.lpk').toArray()).toEqual([{ id: 3 }, { id: 2, note: 'b' }, { id: 1 }]);
  if (process.platform !== 'win32') expect(statSync(join(cwd, 'all.lpk')).mode & 0o777).toBe(0o600);
});

test('replaces an input only with --force', () => {
  const { run, runSuccessfully, column, list } = createFixture();
  expect(run('merge a.lpk b.lpk -o a.lpk')).toMatchObject({ status: 1, errors: expect.stringContaining('--force') });
  expect(run('merge a.lpk b.lpk')).toMatchObject({ status: 2, errors: expect.stringContaining('-o FILE') });
  runSuccessfully('merge a.lpk b.lpk -o a.lpk --force');
  expect([column('a.lpk').field('id').toArray(), list()]).toEqual([
    [1, 3, 2],
    ['a.lpk', 'b.lpk'],
  ]);
});

test('leaves the output as it was if an input is damaged', () => {
  const good = compress([{ id: 1, text: 'abcdefghijklmnopqrstuvwxyz' }], { level: 'fast' });
  const index = Buffer.from(good).indexOf('abcdef');
  const { run, column, list } = createCliFixture({ 'a.lpk': good, 'b.lpk': good.with(index, 0) });
  expect(run('merge a.lpk b.lpk -o a.lpk -f')).toMatchObject({ status: 1, errors: expect.stringContaining('b.lpk') });
  expect([column('a.lpk').length, list()]).toEqual([1, ['a.lpk', 'b.lpk']]);
});

test('works in a pipe, and keeps the cell formats of CSV', () => {
  const { runSuccessfully } = createCliFixture();
  const compressed = runSuccessfully('compress - --from csv', 'price\n2.50\n1.00\n').bytes;
  const merged = runSuccessfully('merge - -s price -o -', compressed).bytes;
  expect(open(merged).length).toBe(2);
  expect(runSuccessfully('decompress -', merged).text).toBe('price\n1.00\n2.50\n');
});
