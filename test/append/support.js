import * as fs from 'node:fs';
import { open as openHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { decompress, decompressAsync, open } from 'lanepack';
import { createWriter, openFile, readBatches } from 'lanepack/io';
import { expect, onTestFinished, vi } from 'vitest';
import { decodeFile } from '../format/reference-decoder/file.js';
import { collectRows } from '../io/support.js';
import { createTempDirectory } from '../support/temp-directory.js';

const handle = await openHandle(import.meta.filename);
export const fileHandlePrototype = Object.getPrototypeOf(handle);
await handle.close();

/** Replaces a method of every FileHandle until the test ends. `replacement` takes the bound original first. */
export function interceptMethod(name, replacement) {
  const original = fileHandlePrototype[name];
  fileHandlePrototype[name] = function (...args) {
    return replacement(original.bind(this), ...args);
  };
  const restore = () => {
    fileHandlePrototype[name] = original;
  };
  onTestFinished(restore);
  return restore;
}

/** No test can lose power, so syncs would only slow it. Returns a mock that counts those of file contents. */
export function skipSyncs() {
  const datasync = vi.fn(async () => {});
  interceptMethod('datasync', () => datasync());
  interceptMethod('sync', async () => {});
  return datasync;
}

/** A path in a new directory, with `bytes` if they are given. */
export function createPath(bytes) {
  const path = join(createTempDirectory(), 'data.lpk');
  if (bytes) fs.writeFileSync(path, bytes);
  return path;
}

export const createRows = (start, count) =>
  Array.from({ length: count }, (_, i) => ({ id: start + i, host: `host-${(start + i) % 3}` }));

/** Flushes after each of `batches`, and closes the file. */
export async function appendBatches(path, batches, options) {
  await using writer = createWriter(path, { append: true, ...options });
  for (const batch of batches) {
    await writer.write(batch);
    await writer.flush();
  }
}

export const readRows = (path) => decompress(fs.readFileSync(path));

export async function* toStream(bytes) {
  for (let offset = 0; offset < bytes.length; offset += 500) yield bytes.subarray(offset, offset + 500);
}

export const toSource = (bytes) => ({
  byteLength: bytes.length,
  read: (offset, length) => bytes.subarray(offset, offset + length),
});

/** Each takes the bytes of a file, and gives its rows. */
export const READERS = {
  open: (bytes) => open(bytes).toArray(),
  openFile: async (bytes) => (await (await openFile(toSource(bytes))).read()).toArray(),
  stream: (bytes) => collectRows(readBatches(toStream(bytes))),
};

/** Checks the result of every reader, and of the reference decoder. */
export async function expectRows(path, expected) {
  const bytes = fs.readFileSync(path);
  for (const read of Object.values(READERS)) expect(await read(bytes)).toEqual(expected);
  expect(await collectRows(readBatches(path))).toEqual(expected);
  expect([...decompress(bytes)]).toEqual(expected);
  expect([...(await decompressAsync(bytes))]).toEqual(expected);
  expect([...decodeFile(bytes).values]).toEqual(expected);
  open(bytes).verify();
}
