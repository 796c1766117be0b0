import { allocateAligned } from './aligned-array.ts';
import { expectBytes } from './assertions.ts';
import { createTask, type TimedTask } from './timing.ts';

/** Copies `values` into a reused, aligned buffer. */
export function createCopyTask(values: ArrayBufferView): TimedTask {
  const source = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  const target = allocateAligned(source);
  return createTask(
    () => target.set(source),
    () => expectBytes(values)(target),
  );
}

/** Fills a reused, aligned buffer of `byteLength`: the throughput of ordinary stores with no loads or computation. */
export function createFillTask(byteLength: number): TimedTask {
  const expected = new Uint8Array(byteLength).fill(1);
  const target = allocateAligned(expected);
  return createTask(() => target.fill(1), expectBytes(expected));
}
