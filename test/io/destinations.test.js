import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { compress, decompress } from 'lanepack';
import { createWriter, readBatches } from 'lanepack/io';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createRandom, randomBits } from '../support/numbers.js';
import { runProgram } from '../support/programs.js';
import { createTempDirectory } from '../support/temp-directory.js';
import { collectRows, expectSameBytes, ROW_GROUP_ROWS } from './support.js';

const randomValues = randomBits(Uint32Array, 12 * ROW_GROUP_ROWS, createRandom(1));
const onUnix = test.skipIf(process.platform === 'win32');

function createOldFile() {
  const directory = createTempDirectory();
  const path = join(directory, 'data.lpk');
  fs.writeFileSync(path, 'old');
  const expectUntouched = () => {
    expect(fs.readdirSync(directory)).toEqual(['data.lpk']);
    expect(fs.readFileSync(path, 'utf8')).toBe('old');
  };
  return { directory, path, expectUntouched };
}

describe('a file', () => {
  test('appears only at close, with writes in the order of their calls', async () => {
    const { directory, path } = createOldFile();
    const writer = createWriter(path);
    await Promise.all([
      writer.write(randomValues.subarray(0, 9 * ROW_GROUP_ROWS + 1)),
      writer.write(randomValues.subarray(9 * ROW_GROUP_ROWS + 1)),
    ]);
    expect(fs.readFileSync(path, 'utf8')).toBe('old');
    await Promise.all([writer.close(), writer.close()]);
    await writer.abort();
    expectSameBytes(fs.readFileSync(path), compress(randomValues));
    expect(fs.readdirSync(directory)).toEqual(['data.lpk']);
    await expect(writer.write([1])).rejects.toThrow('closed');
  });

  test.each(['at once', 'during a write', 'after a write', 'during close'])(
    'is untouched by abort %s',
    async (when) => {
      const { path, expectUntouched } = createOldFile();
      const writer = createWriter(path);
      const writing = when === 'at once' ? undefined : writer.write(randomValues).catch(() => {});
      await (when === 'during a write' ? sleep(1) : writing);
      if (when === 'during close') writer.close().catch(() => {});
      await writer.abort();
      expectUntouched();
      await expect(writer.close()).rejects.toMatchObject({ name: 'AbortError' });
    },
  );

  test('is unchanged after an invalid row, and close then rejects', async () => {
    const { path, expectUntouched } = createOldFile();
    const writer = createWriter(path);
    await writer.write(randomValues);
    await expect(writer.write([() => {}])).rejects.toThrow('cannot be stored');
    expectUntouched();
    await expect(writer.close()).rejects.toThrow('cannot be stored');
  });

  test('is not overwritten on request, even if it appears meanwhile', async () => {
    const { path, expectUntouched } = createOldFile();
    await expect(createWriter(path, { overwrite: false }).close()).rejects.toMatchObject({ code: 'EEXIST' });
    fs.rmSync(path);
    const writer = createWriter(path, { overwrite: false });
    await writer.write(randomValues);
    fs.writeFileSync(path, 'old');
    await expect(writer.close()).rejects.toMatchObject({ code: 'EEXIST' });
    expectUntouched();
  });

  test('is created by exactly one of several writers that may not overwrite', async () => {
    const directory = createTempDirectory();
    const write = async (value) => {
      const writer = createWriter(join(directory, 'one'), { overwrite: false });
      await writer.write([value]);
      await writer.close();
      return value;
    };
    const winners = (await Promise.allSettled([0, 1, 2, 3].map(write))).flatMap(({ value }) => value ?? []);
    expect(decompress(fs.readFileSync(join(directory, 'one')))).toEqual(winners);
    expect(fs.readdirSync(directory)).toEqual(['one']);
  });

  test('in a missing directory is reported by its own path', async () => {
    const path = join(createTempDirectory(), 'missing', 'data.lpk');
    await expect(createWriter(path).close()).rejects.toThrow(path);
  });

  onUnix.each([0o600, 0o666, 0o400])('has mode %o from the creation of its temporary file', async (mode) => {
    const { directory, path } = createOldFile();
    for (const target of [path, join(directory, 'new.lpk')]) {
      const writer = createWriter(target, { mode });
      await writer.write(randomValues);
      const temporaryName = fs.readdirSync(directory).find((name) => name.endsWith('.tmp'));
      expect(fs.statSync(join(directory, temporaryName)).mode & 0o777).toBe(mode);
      await writer.close();
      expect(fs.statSync(target).mode & 0o777).toBe(mode);
    }
  });

  onUnix('is synced before the rename, and its directory after it', async () => {
    const { path } = createOldFile();
    const handle = await fs.promises.open(path);
    await handle.close();
    const syncs = [];
    const spy = vi.spyOn(Object.getPrototypeOf(handle), 'sync').mockImplementation(async function () {
      syncs.push({
        isDirectory: (await this.stat()).isDirectory(),
        isRenamed: fs.readFileSync(path, 'utf8') !== 'old',
      });
    });
    onTestFinished(() => spy.mockRestore());
    await createWriter(path).close();
    expect(syncs).toEqual([
      { isDirectory: false, isRenamed: false },
      { isDirectory: true, isRenamed: true },
    ]);
  });

  onUnix('keeps its permissions and the symlinks to it', async () => {
    const { directory, path } = createOldFile();
    fs.chmodSync(path, 0o640);
    fs.symlinkSync('data.lpk', join(directory, 'link'));
    await createWriter(join(directory, 'link')).close();
    expect(fs.statSync(path).mode & 0o777).toBe(0o640);
    expect(fs.readlinkSync(join(directory, 'link'))).toBe('data.lpk');
    expectSameBytes(fs.readFileSync(path), compress([]));
  });
});

describe('the old file is preserved', () => {
  const program = new URL('programs/write.js', import.meta.url);

  onUnix('when the new file exceeds the file size limit', () => {
    const { path, expectUntouched } = createOldFile();
    const limited = [
      '-c',
      'ulimit -f 1500 && exec "$@"',
      'sh',
      process.execPath,
      fileURLToPath(program),
      path,
      'close',
    ];
    expect(execFileSync('sh', limited, { encoding: 'utf8' })).toBe('EFBIG\n');
    expectUntouched();
  });

  test.each([
    ['write', 0],
    ['write', 2],
    ['sync', 0],
  ])('when the disk is full at %s, after %i successful calls', async (method, successCount) => {
    const { path, expectUntouched } = createOldFile();
    const handle = await fs.promises.open(path);
    await handle.close();
    const originalMethod = handle[method];
    const diskFullError = Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    const spy = vi.spyOn(Object.getPrototypeOf(handle), method).mockImplementation(function (...args) {
      return successCount-- > 0 ? originalMethod.apply(this, args) : Promise.reject(diskFullError);
    });
    onTestFinished(() => spy.mockRestore());
    const writer = createWriter(path);
    await expect(writer.write(randomValues).then(() => writer.close())).rejects.toBe(diskFullError);
    expectUntouched();
  });

  test.each(['exit', 'forget'])('when the process ends in mid-write: %s', (ending) => {
    const { path, expectUntouched } = createOldFile();
    runProgram(program, [path, ending]);
    expectUntouched();
  });

  onUnix('when the process is killed, and its temporary file is not a valid file', async () => {
    const { directory, path } = createOldFile();
    runProgram(program, [path, 'kill'], { status: null, signal: 'SIGKILL' });
    expect(fs.readFileSync(path, 'utf8')).toBe('old');
    const temporaryPath = join(
      directory,
      fs.readdirSync(directory).find((name) => /^\.lanepack-.*\.tmp$/.test(name)),
    );
    expect(fs.statSync(temporaryPath).size).toBeGreaterThan(1 << 20);
    for (const from of [temporaryPath, fs.createReadStream(temporaryPath)])
      await expect(collectRows(readBatches(from))).rejects.toMatchObject({ code: 'ERR_CORRUPT' });
    runProgram(program, [path, 'close']);
    expect(decompress(fs.readFileSync(path)).length).toBe(1 << 20);
  });
});

describe('a stream', () => {
  test('that is slow applies back-pressure', async () => {
    const stream = new PassThrough();
    const writer = createWriter(stream);
    const writing = writer.write(randomValues).then(() => writer.close());
    expect(await Promise.race([writing, sleep(50, 'waiting')])).toBe('waiting');
    expect(stream.readableLength + stream.writableLength).toBeLessThan(randomValues.byteLength / 3);
    expectSameBytes(Buffer.concat(await stream.toArray()), compress(randomValues));
    await writing;
  });

  test.each([0, 3])('that fails after %i chunks fails the writer with its error', async (chunks) => {
    const diskFullError = Object.assign(new Error('no space left'), { code: 'ENOSPC' });
    const writer = createWriter(new Writable({ write: (_, __, done) => done(chunks-- > 0 ? null : diskFullError) }));
    await expect(writer.write(randomValues).then(() => writer.close())).rejects.toBe(diskFullError);
  });

  test('that closes early, or is aborted while blocked, does not hang the writer', async () => {
    const destroyed = createWriter(new PassThrough().destroy());
    await sleep(1);
    await expect(destroyed.write(randomValues).then(() => destroyed.close())).rejects.toThrow();
    const blockedStream = new PassThrough();
    const writer = createWriter(blockedStream);
    const writing = writer.write(randomValues).catch((error) => error.name);
    await sleep(5);
    await writer.abort();
    expect([await writing, blockedStream.destroyed]).toEqual(['AbortError', true]);
  });

  test.each([
    ['destroyed', () => new PassThrough().destroy()],
    ['ended', () => new PassThrough().end()],
    ['a locked web stream', (stream = new WritableStream()) => stream.getWriter() && stream],
    ['a failed web stream', () => new WritableStream({ start: (controller) => controller.error(new Error('failed')) })],
  ])('that is already %s fails the writer, and raises no uncaught error', async (_, createStream) => {
    for (const delayMs of [0, 5]) {
      const streams = [createStream(), createStream(), createStream()];
      if (delayMs) await sleep(delayMs);
      const [unused, empty, used] = streams.map((stream) => createWriter(stream));
      await expect(used.write(randomValues).then(() => used.close())).rejects.toThrow();
      await expect(empty.close()).rejects.toThrow();
      await unused.abort();
    }
  });

  test('may be a web stream', async () => {
    const { readable, writable } = new TransformStream();
    const writer = createWriter(writable);
    const [rows] = await Promise.all([collectRows(readBatches(readable)), writer.write(['a', 'b']), writer.close()]);
    expect(rows).toEqual(['a', 'b']);
  });
});

describe('a pipeline', () => {
  test('writes rows or batches', async () => {
    const [first, second] = ['first', 'second'].map((name) => join(createTempDirectory(), name));
    const rows = Array.from({ length: 9000 }, (_, i) => [i, i + 1]);
    await pipeline(Readable.from(rows), createWriter(first).rowStream());
    await pipeline(readBatches(first), createWriter(second).batchStream());
    expectSameBytes(fs.readFileSync(second), compress(rows));
  });

  test('that fails leaves the old file', async () => {
    const { path, expectUntouched } = createOldFile();
    async function* generateThenFail() {
      yield randomValues;
      throw new Error('the source broke');
    }
    const writer = createWriter(path);
    const stream = writer.batchStream();
    await expect(pipeline(generateThenFail(), stream)).rejects.toThrow('the source broke');
    if (!stream.closed) await new Promise((resolve) => stream.on('close', resolve));
    expectUntouched();
  });
});
