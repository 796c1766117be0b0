// Simulates power loss and I/O errors by intercepting the calls that an appender makes on its file.
import * as fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { compress, decompress } from 'lanepack';
import { createWriter } from 'lanepack/io';
import { describe, expect, test } from 'vitest';
import { createRandom } from '../support/numbers.js';
import { appendBatches, createPath, interceptMethod, READERS, readRows, skipSyncs } from './support.js';

/** The first has a root, the second only a tail, and the third a new type. */
const BATCHES = [[1], [2, 3], [null]];
/** Enough for a file with a footer and with padding before its slots. */
const BASE_ROWS = [{ value: Array.from({ length: 300 }, (_, i) => Math.sin(i)) }];

async function createInitialFiles() {
  const path = createPath();
  await appendBatches(path, [[0]]);
  return [fs.readFileSync(path), compress([0]), compress(BASE_ROWS, { level: 'fast' })];
}

/** Returns the operations of appending BATCHES, each with the number of flushes that had settled before it. */
async function recordOperations(path) {
  const operations = [];
  let flushCount = 0;
  const record = (operation) => operations.push({ ...operation, flushCount });
  const restores = [
    interceptMethod('write', (write, bytes, start, length, offset) => {
      record({ offset, bytes: Buffer.from(bytes.subarray(start, start + length)) });
      return write(bytes, start, length, offset);
    }),
    interceptMethod('truncate', (truncate, byteLength) => {
      record({ byteLength });
      return truncate(byteLength);
    }),
    interceptMethod('datasync', async () => record({ isSync: true })),
  ];
  const writer = createWriter(path, { append: true });
  for (const batch of BATCHES) {
    await writer.write(batch);
    await writer.flush();
    flushCount++;
  }
  await writer.close();
  for (const restore of restores) restore();
  return operations;
}

/** The space that a writer reserves is only zeros, and would slow the test. */
const MAX_IMAGE_BYTES = 8192;

const resize = (image, byteLength) => Buffer.concat([image], Math.min(byteLength, MAX_IMAGE_BYTES));

function applyOperation(image, { isSync, byteLength, offset, bytes }) {
  if (isSync) return image;
  if (!bytes) return resize(image, byteLength);
  const result = offset + bytes.length > image.length ? resize(image, offset + bytes.length) : image;
  result.set(bytes, offset);
  return result;
}

/** The operation whole, lost, or for a write with only a part of its bytes, or with a part replaced by garbage. */
function damageOperation(operation, random) {
  const { offset, bytes } = operation;
  const choice = random();
  if (choice < 0.3) return [];
  if (choice < 0.6 || !(bytes?.length > 1)) return [operation];
  const cut = 1 + Math.floor(random() * (bytes.length - 1));
  if (choice < 0.73) return [{ offset, bytes: bytes.subarray(0, cut) }];
  if (choice < 0.86) return [{ offset: offset + cut, bytes: bytes.subarray(cut) }];
  return [{ offset, bytes: bytes.map((byte, i) => (i < cut ? byte : random() * 256)) }];
}

/** What the disk may hold if power is lost after `operations`. Those since the last sync are damaged and reordered. */
function createCrashImage(initial, operations, random) {
  const syncedCount = operations.findLastIndex(({ isSync }) => isSync) + 1;
  const pending = operations.slice(syncedCount).flatMap((operation) => damageOperation(operation, random));
  const shuffled = pending.map((operation) => [random(), operation]).sort(([a], [b]) => a - b);
  return [...operations.slice(0, syncedCount), ...shuffled.map(([, operation]) => operation)].reduce(
    applyOperation,
    Buffer.from(initial),
  );
}

/** The rows must be those of the last flush that settled, or of the one after it. */
function expectFlushedRows(rows, initialRows, flushCount) {
  const candidates = [flushCount, flushCount + 1].map((count) => [...initialRows, ...BATCHES.slice(0, count).flat()]);
  expect(candidates.some((candidate) => isDeepStrictEqual(candidate, rows))).toBe(true);
}

/** Checks the images of a crash after each operation, and returns one of each. */
async function checkCrashes(initial, random, imageCount, readers) {
  const path = createPath(initial);
  const initialRows = decompress(initial);
  const operations = await recordOperations(path);
  expectFlushedRows(readRows(path), initialRows, BATCHES.length);
  const images = [];
  for (const [index, { flushCount }] of operations.entries()) {
    for (let i = 0; i < imageCount; i++) {
      images[index] = createCrashImage(initial, operations.slice(0, index), random);
      expectFlushedRows(await readers[i % readers.length](images[index]), initialRows, flushCount);
    }
  }
  return images;
}

test('power loss after any operation, also during the repair of an earlier one, loses no flush', async () => {
  skipSyncs();
  const random = createRandom(1);
  for (const initial of await createInitialFiles()) {
    const images = await checkCrashes(initial, random, 8, [...Object.values(READERS), decompress]);
    for (const image of images.filter((_, i) => i < 12 && random() < 0.4))
      await checkCrashes(image, random, 1, [decompress]);
  }
});

describe('an I/O error', () => {
  const createError = (code) => Object.assign(new Error(code), { code });

  /** Returns the number of flushes that succeeded. None may succeed after one has failed. */
  async function appendUntilFailure(path) {
    const writer = createWriter(path, { append: true });
    const outcomes = [];
    for (const batch of BATCHES) {
      const [, { status }] = await Promise.allSettled([writer.write(batch), writer.flush()]);
      outcomes.push(status);
    }
    const [{ status: closeStatus }] = await Promise.allSettled([writer.close()]);
    expect([...outcomes, closeStatus]).toEqual([...outcomes, closeStatus].sort());
    return outcomes.lastIndexOf('fulfilled') + 1;
  }

  async function expectRecovery(path, initial, flushCount) {
    const rows = readRows(path);
    expectFlushedRows(rows, decompress(initial), flushCount);
    await appendBatches(path, [[9]]);
    expect(JSON.stringify(readRows(path))).toBe(JSON.stringify([...rows, 9]));
  }

  test('in each write, sync or truncation in turn fails every later flush, and loses no earlier one', async () => {
    skipSyncs();
    let remainingCount = Infinity;
    for (const name of ['datasync', 'truncate'])
      interceptMethod(name, (call, ...args) =>
        remainingCount-- === 0 ? Promise.reject(createError('EIO')) : call(...args),
      );
    interceptMethod('write', async (write, bytes, start, length, offset) => {
      if (remainingCount-- !== 0) return write(bytes, start, length, offset);
      await write(bytes, start, length >> 1, offset);
      throw createError('EIO');
    });
    for (const initial of (await createInitialFiles()).slice(0, 2)) {
      const path = createPath();
      for (let index = 0, hasFailed = true; hasFailed; index++) {
        fs.writeFileSync(path, initial);
        remainingCount = index;
        const flushCount = await appendUntilFailure(path);
        hasFailed = remainingCount < 0;
        remainingCount = Infinity;
        await expectRecovery(path, initial, flushCount);
      }
    }
  });

  test('from a full disk rejects with ENOSPC, and the file takes rows again once there is space', async () => {
    skipSyncs();
    let capacity = Infinity;
    interceptMethod('write', (write, bytes, start, length = bytes.length - start, offset = null) =>
      offset >= capacity
        ? Promise.reject(createError('ENOSPC'))
        : write(bytes, start, Math.min(length, capacity - offset), offset),
    );
    for (const initial of (await createInitialFiles()).slice(0, 2)) {
      const path = createPath(initial);
      capacity = initial.length;
      await expect(appendBatches(path, BATCHES)).rejects.toMatchObject({ code: 'ENOSPC' });
      capacity = 10;
      const emptyPath = createPath(new Uint8Array(0));
      await expect(appendBatches(emptyPath, BATCHES)).rejects.toMatchObject({ code: 'ENOSPC' });
      expect(fs.statSync(emptyPath).size).toBe(0);
      for (let freeBytes = 0, flushCount = 0; flushCount < BATCHES.length; freeBytes += 31) {
        fs.writeFileSync(path, initial);
        capacity = initial.length + freeBytes;
        flushCount = await appendUntilFailure(path);
        capacity = Infinity;
        await expectRecovery(path, initial, flushCount);
      }
    }
  });

  test('makes disposal throw if it loses written rows', async () => {
    const writer = createWriter(createPath(), { append: true });
    await writer.write([1]);
    interceptMethod('datasync', () => Promise.reject(createError('EIO')));
    await expect(writer[Symbol.asyncDispose]()).rejects.toMatchObject({ code: 'EIO' });
  });
});
