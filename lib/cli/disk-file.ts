import { openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const MAX_READ_BYTES = 1 << 30;

/** An open file with random access. */
export class DiskFile {
  protected readonly descriptor: number;
  byteLength: number;

  constructor(descriptor: number, byteLength: number) {
    this.descriptor = descriptor;
    this.byteLength = byteLength;
  }

  read(offset: number, length: number): Buffer<ArrayBuffer> {
    const bytes = Buffer.allocUnsafeSlow(length);
    for (let filled = 0; filled < length;) {
      const count = readSync(
        this.descriptor,
        bytes,
        filled,
        Math.min(length - filled, MAX_READ_BYTES),
        offset + filled,
      );
      if (count === 0) throw new Error(`the file is truncated at byte ${offset + filled}`);
      filled += count;
    }
    return bytes;
  }
}

/** Makes the errors of `action` name the temporary directory. */
function withTemporaryPath<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw Object.assign(error as Error, { path: `a temporary file in ${tmpdir()} (TMPDIR sets the directory)` });
  }
}

/** A private file that is unlinked immediately, so that it is removed however the process ends. */
export class TemporaryFile extends DiskFile {
  constructor() {
    const path = join(tmpdir(), `lanepack-${crypto.randomUUID()}`);
    super(
      withTemporaryPath(() => openSync(path, 'wx+', 0o600)),
      0,
    );
    unlinkSync(path);
  }

  /** Returns the offset at which the bytes were written. */
  append(bytes: Uint8Array): number {
    withTemporaryPath(() => writeFileSync(this.descriptor, bytes));
    this.byteLength += bytes.length;
    return this.byteLength - bytes.length;
  }
}
