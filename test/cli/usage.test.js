import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { compress, isa } from 'lanepack';
import { expect, test, vi } from 'vitest';
import manifest from '../../package.json';
import { generateArray } from '../support/numbers.js';
import { COMMAND, createCliFixture } from './command.js';

const ROWS = generateArray(70_000, (i) => ({ n: i % 10 ? i : null, 'a, b': 'x' }));
const LPK = compress(ROWS);

test('help and the version are printed', () => {
  const { runSuccessfully } = createCliFixture();
  expect(runSuccessfully('--version').text).toBe(`${manifest.version}\n`);
  expect(runSuccessfully('--help').text).toMatch(/compress.*decompress.*inspect.*verify.*bench.*Examples/s);
});

test.each([
  ['compres a.csv', /Did you mean compress/],
  ['compress -', /which format for standard input\? Add --from/],
  ['compress a.csv a.json', /To convert: /],
  ['compress a.csv b.lpk --type b=i8', /no column "b"; the columns are "a"/],
  ['decompress a.lpk --fields m', /no field "m"; the fields are "n", "a, b"/],
  ['decompress a.lpk --max-bytes lots', /number of bytes, or Infinity/],
  ['decompress a.lpk --no-escape-formulas', /--no-escape-formulas is for csv, tsv/],
  ['decompress a.lpk --to csv --null a,b', /would need quotes/],
  ['decompress a.lpk --to raw --fields n --fill 9007199254740993', /would be rounded/],
  ['decompress a.lpk --rows 5', /START:END/],
  ['decompress a.lpk --delimiter ;', /--delimiter is for csv, tsv/],
  ['decompress a.lpk a.lpk --to csv --force', /is the input too/],
])('"%s" is a usage error', (line, message) => {
  const { run, list } = createCliFixture({ 'a.csv': 'a\n1\n', 'a.lpk': LPK });
  const { status, errors } = run(line);
  expect([status, list()]).toEqual([2, ['a.csv', 'a.lpk']]);
  expect(errors).toMatch(message);
});

test('a file is replaced only with --force, and then only by a complete one', () => {
  const { runSuccessfully, run, read, column } = createCliFixture({
    'a.csv': 'a\n1\n',
    'bad.csv': 'a\n"',
    'a.lpk': 'old',
  });
  expect(run('compress a.csv')).toMatchObject({
    status: 1,
    errors: 'lanepack: a.lpk exists; add --force to replace it\n',
  });
  expect(run('compress bad.csv -o a.lpk --force').status).toBe(1);
  expect(String(read('a.lpk'))).toBe('old');
  expect(runSuccessfully('compress a.csv --force --quiet').errors).toBe('');
  expect(column('a.lpk').toArray()).toEqual([{ a: 1 }]);
  expect(run('compress a.csv no/a.lpk').errors).toBe('lanepack: no/a.lpk: no such file or directory\n');
});

test.skipIf(process.platform === 'win32')(
  'an output file gets the mode of its input, also when it replaces one',
  () => {
    const { runSuccessfully, cwd } = createCliFixture({ 'a.csv': 'a\n1\n', 'b.json': 'old' });
    const getMode = (name) => statSync(join(cwd, name)).mode & 0o7777;
    chmodSync(join(cwd, 'a.csv'), 0o600);
    runSuccessfully('compress a.csv');
    const outputs = ['b.json', 'b.csv', 'b.arrow', 'b.vortex', 'b.i32'];
    for (const name of outputs) runSuccessfully(`decompress a.lpk ${name} --force`);
    expect(['a.lpk', ...outputs].map(getMode)).toEqual(Array(6).fill(0o600));
    chmodSync(join(cwd, 'a.csv'), 0o4664);
    runSuccessfully('compress a.csv --force');
    expect(getMode('a.lpk')).toBe(0o664);
  },
);

test.skipIf(process.getuid?.() !== 0)("the permissions of the input's group do not pass to another group", () => {
  const { runSuccessfully, cwd } = createCliFixture({ 'a.csv': 'a\n1\n' });
  chownSync(join(cwd, 'a.csv'), 0, 4321);
  chmodSync(join(cwd, 'a.csv'), 0o640);
  runSuccessfully('compress a.csv');
  expect(statSync(join(cwd, 'a.lpk')).mode & 0o777).toBe(0o600);
});

test.each(['decompress a.lpk --to vortex', 'decompress a.lpk', 'verify a.lpk', 'inspect a.lpk', 'bench a.lpk'])(
  '"%s" applies --max-bytes, and its error names the flag',
  (line) => {
    const { status, errors } = createCliFixture({ 'a.lpk': LPK }).run(`${line} --max-bytes 1000`);
    expect(status).toBe(1);
    expect(errors).toMatch(/--max-bytes is 1000/);
    expect(errors).not.toMatch(/maxBytes/);
  },
);

test('--max-bytes accepts Infinity', () => {
  expect(
    createCliFixture({ 'a.lpk': LPK }).runSuccessfully('decompress a.lpk --rows 1:2 --fields n --max-bytes Infinity')
      .text,
  ).toBe('{"n":1}\n');
});

test('rows are counted as in slice, and a name may hold a comma', () => {
  const { runSuccessfully } = createCliFixture({ 'a.lpk': LPK });
  expect(runSuccessfully('decompress a.lpk --rows 65535:65537 --fields n').text).toBe('{"n":65535}\n{"n":65536}\n');
  expect(runSuccessfully(['decompress', 'a.lpk', '--rows', '69999:1000000', '--fields', 'a, b']).text).toBe(
    '{"a, b":"x"}\n',
  );
  expect(runSuccessfully('decompress a.lpk --rows 80000: --to json').text).toBe('[]\n');
});

test('inspect accounts for the bytes of each field', () => {
  const { runSuccessfully } = createCliFixture({ 'a.lpk': LPK });
  const { rows, groups, bytes, fields } = JSON.parse(runSuccessfully('inspect a.lpk --json').text);
  expect([rows, groups, bytes]).toEqual([70_000, 2, LPK.length]);
  expect(fields).toMatchObject([
    { name: 'n', type: 'nullable(f64)', nulls: 7000 },
    { name: 'a, b', nulls: 0 },
  ]);
  expect(bytes - fields[0].bytes - fields[1].bytes).toSatisfy((framing) => framing > 0 && framing < 400);
  expect(runSuccessfully('inspect -', LPK).text).toMatch(
    /70,000 rows in 2 row groups.*nullable\(f64\) +7,000 .*█.*lanepack\./s,
  );
});

test('verify names each corrupt file, and decompress writes no output for one', () => {
  const flipped = LPK.with(100, LPK[100] ^ 1);
  const { run, list } = createCliFixture({ 'a.lpk': flipped, 'b.lpk': LPK, 'c.lpk': LPK.subarray(0, -1) });
  const { status, text, errors } = run('verify a.lpk b.lpk c.lpk');
  expect([status, text]).toEqual([1, 'b.lpk: ok, 70,000 rows\n']);
  expect(errors).toMatch(/^lanepack: a\.lpk: Corrupt data.*\nlanepack: c\.lpk: Corrupt data/);
  expect([run('decompress a.lpk a.csv').status, list().length]).toEqual([1, 3]);
  expect(run('decompress -', LPK.subarray(0, -30))).toMatchObject({ status: 1, text: '' });
});

test('bench times each instruction set', () => {
  const { rows, timings } = JSON.parse(
    createCliFixture({ 'a.csv': 'a\n1\n2\n' }).runSuccessfully('bench a.csv --json').text,
  );
  expect(rows).toBe(2);
  expect(timings.map((timing) => timing.isa)).toEqual(expect.arrayContaining([isa(), 'portable']));
  for (const { compressSeconds, decodeSeconds } of timings) expect(compressSeconds * decodeSeconds).toBeGreaterThan(0);
});

test('text that is far larger than the heap streams through', () => {
  const csv = `n,text\n${`12,${'long text '.repeat(30)}\n`.repeat(200_000)}`;
  const { runSuccessfully } = createCliFixture({ 'a.csv': csv });
  // Incremental marking retains a varying amount of garbage, which would count against the limit.
  const limitHeap = (megabytes) => [`--max-old-space-size=${megabytes}`, '--no-incremental-marking'];
  for (const line of ['compress a.csv', 'decompress a.lpk b.json']) runSuccessfully(line, '', limitHeap(32));
  expect(runSuccessfully('compress b.json', '', limitHeap(48)).errors).toMatch(/200,000 rows/);
});

test('a closed stdout pipe is not an error', async () => {
  const child = spawn(process.execPath, [COMMAND, 'decompress', 'a.lpk'], {
    cwd: createCliFixture({ 'a.lpk': LPK }).cwd,
  });
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test.skipIf(process.platform === 'win32')('an interrupt leaves no file behind', async () => {
  const { cwd, list } = createCliFixture();
  const child = spawn(process.execPath, [COMMAND, 'compress', '-', 'a.lpk', '--from', 'ndjson'], { cwd });
  child.stdin.write('1\n');
  await vi.waitFor(() => expect(list().length).toBe(1), 20_000);
  // The file exists a moment before the process registers it for removal.
  await new Promise((resolve) => setTimeout(resolve, 200));
  child.kill('SIGINT');
  expect([await once(child, 'exit'), list()]).toEqual([[130, null], []]);
});

test.skipIf(!existsSync('/dev/full'))('a full disk is an error', () => {
  const script = '"$0" "$1" decompress a.lpk > /dev/full';
  const { status, stderr } = spawnSync('sh', ['-c', script, process.execPath, COMMAND], {
    cwd: createCliFixture({ 'a.lpk': LPK }).cwd,
  });
  expect([status, String(stderr)]).toEqual([1, expect.stringMatching(/no space left on device/)]);
});
