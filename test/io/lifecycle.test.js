import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { compress, decompress } from 'lanepack';
import { createWriter, openFile } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { runProgram } from '../support/programs.js';
import { createTempDirectory } from '../support/temp-directory.js';
import { createCountingSource, ROW_GROUP_ROWS } from './support.js';

test('a dropped writer, file or iterator releases its resources, and the process survives', () => {
  runProgram(new URL('programs/drop.js', import.meta.url), [createTempDirectory()]);
});

describe('await using a writer', () => {
  /** Runs `block` on a writer over an old file, and returns its error and the file's rows afterwards. */
  async function runBlock(block) {
    const directory = createTempDirectory();
    const path = join(directory, 'data.lpk');
    writeFileSync(path, compress(['old']));
    let error;
    try {
      await using writer = createWriter(path);
      await block(writer);
    } catch (thrown) {
      error = thrown;
    }
    expect(readdirSync(directory)).toEqual(['data.lpk']);
    return { error, rows: decompress(readFileSync(path)) };
  }

  test('keeps the file of a block that closes it, even without awaiting', async () => {
    const result = await runBlock((writer) => void Promise.all([writer.write(['new']), writer.close()]));
    expect(result).toEqual({ error: undefined, rows: ['new'] });
  });

  test('throws if a block ends without close', async () => {
    const { error, rows } = await runBlock((writer) => writer.write(['new']));
    expect([error.message, rows]).toEqual([expect.stringContaining('before close()'), ['old']]);
  });

  test('publishes nothing from a block that throws, and keeps its error', async () => {
    const failure = new Error('the source failed');
    const result = await runBlock((writer) => writer.write(['new']).then(() => Promise.reject(failure)));
    expect([result.error.suppressed, result.rows]).toEqual([failure, ['old']]);
    expect(await runBlock(() => Promise.reject(failure))).toEqual({ error: failure, rows: ['old'] });
  });

  test('adds no error after a rejected write or an abort', async () => {
    const { error, rows } = await runBlock((writer) => writer.write(['new', Symbol()]));
    expect([error.message, rows]).toEqual([expect.stringContaining('Row 1'), ['old']]);
    const aborted = await runBlock((writer) => writer.write(['new']).then(() => writer.abort()));
    expect(aborted).toEqual({ error: undefined, rows: ['old'] });
  });

  test('throws if the destination failed and no call has reported it', async () => {
    const writer = createWriter(new Writable({ write: (_, __, done) => setTimeout(done, 1, new Error('full')) }));
    await writer.write(new Uint8Array(ROW_GROUP_ROWS + 1));
    await sleep(20);
    await expect(writer[Symbol.asyncDispose]()).rejects.toThrow('discarded');
  });
});

test('await using a file closes it', async () => {
  const file = await openFile(createCountingSource(compress([1])));
  {
    await using used = file;
    expect((await used.read()).toArray()).toEqual([1]);
  }
  await expect(file.read()).rejects.toThrow('closed');
});

test('stringifying, inspecting or cloning a writer or a file shows no values', async () => {
  const rows = [{ password: 'hunter2' }];
  const writer = createWriter(join(createTempDirectory(), 'data.lpk'));
  await writer.write(rows);
  const file = await openFile(createCountingSource(compress(rows)));
  expect([inspect(writer), JSON.stringify(writer), Reflect.ownKeys(writer)]).toEqual(['Writer(open)', '{}', []]);
  expect(inspect(file)).toBe(`LanepackFile<${file.type.name}>(1)`);
  expect(Reflect.ownKeys(file).toSorted()).toEqual(['byteLength', 'length', 'type']);
  await writer.abort();
});
