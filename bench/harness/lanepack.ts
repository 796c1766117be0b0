import { equal } from 'node:assert/strict';
import { type Column, type CompressOptions, compress, decompress } from 'lanepack';
import { FoRScheme } from 'lanepack/schemes';
import type { NumericArray } from '../data/columns.ts';
import { allocateAligned } from './aligned-array.ts';
import { expectBytes } from './assertions.ts';
import type { Codec } from './codec.ts';
import { createTask, type TimedTask } from './timing.ts';

/** Options that allow only frame-of-reference encoding, with a reference and a bit width per block. */
export const FOR_ONLY = { level: 'fast', schemes: [FoRScheme.v2()] } as const;

export function createLanepackCodec(options?: Pick<CompressOptions, 'level' | 'schemes'>): Codec {
  return {
    compress: (values) => compress(values, options),
    decompress: (bytes) => decompress(bytes) as NumericArray,
  };
}

/** Decodes `column`, which holds `values`, into an array that starts `byteOffset` bytes past a cache line. */
export function createDecodeIntoTask(column: Column, values: NumericArray, byteOffset = 0): TimedTask {
  const into = allocateAligned(values, byteOffset);
  return createTask(
    () => column.decode({ into }),
    () => expectBytes(values)(into),
  );
}

/** Returns an assertion that a column equals `values` where `validity` is set, and is null elsewhere. */
export function expectNullableValues(values: NumericArray, validity: Uint8Array): (column: Column) => void {
  return (column) => {
    const zero = values instanceof BigInt64Array ? 0n : 0;
    const expected = values.slice();
    let nullCount = 0;
    for (let row = 0; row < values.length; row++) {
      if (validity[row >> 3] & (1 << (row & 7))) continue;
      expected[row] = zero;
      nullCount++;
    }
    equal(column.nullCount, nullCount);
    expectBytes(expected)(column.decode({ fill: zero }) as NumericArray);
  };
}
