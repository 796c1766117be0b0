// FastLanes' delta encoding. For elements of T bits, a block is 1024 / T runs of T rows, one for each lane. Each run has a
// base, and the deltas of all runs are interleaved.
import type { TypedArray } from '../../../addon/memory-kernels.ts';
import { scratch, withScratch } from '../../../addon/scratch.ts';
import { type ByteWidth, Span } from '../../../addon/span.ts';
import { BLOCK_ROWS, countBlocks, decodeValues, type PhysicalArray } from '../../../arrays/physical-array.ts';
import { takeValues } from '../../../arrays/take.ts';
import { NumericKind, numberTypes, viewAsTypedArray } from '../../../types/numbers.ts';
import { getIntegerType } from '../format/dtype.ts';
import { DerivedArray } from './integer-ops.ts';

const LANE_ORDER = [0, 4, 2, 6, 1, 5, 3, 7];

/** For one byte width: the stored position of each row's delta, and the lane of each run. */
interface Transposition {
  readonly positions: Span;
  readonly lanes: Uint8Array;
}

function createTransposition(byteWidth: ByteWidth): Transposition {
  const runLength = 8 * byteWidth;
  const [positions, lanes] = [new Uint16Array(BLOCK_ROWS), new Uint8Array(BLOCK_ROWS / runLength)];
  for (let lane = 0; lane < lanes.length; lane++) {
    const firstRow = 64 * (lane % 16) + 8 * LANE_ORDER[lane >> 4];
    lanes[firstRow / runLength] = lane;
    for (let i = 0; i < runLength; i++) positions[firstRow + i] = 128 * (i % 8) + 16 * LANE_ORDER[i >> 3] + lane;
  }
  return { positions: Span.of(positions), lanes };
}

const transpositions = new Map<ByteWidth, Transposition>();

/** Replaces the deltas of each run of `block` with their running totals. */
function accumulateRuns(block: Span, bases: Span, lanes: Uint8Array): void {
  const { byteWidth } = block;
  const values = viewAsTypedArray(block, getIntegerType(NumericKind.signed, byteWidth)) as Int32Array;
  for (let run = 0, row = 0; run < lanes.length; run++) {
    for (let total = bases.get(lanes[run]), end = row + 8 * byteWidth; row < end; row++) {
      total = (total + values[row]) | 0;
      values[row] = total;
    }
  }
}

/** As `accumulateRuns`, for 64-bit elements. */
function accumulateWideRuns(block: Span, bases: Span, lanes: Uint8Array): void {
  const values = viewAsTypedArray(block, numberTypes.i64);
  for (let run = 0, row = 0; run < lanes.length; run++) {
    values[row] += bases.view.getBigInt64(bases.byteOffset + 8 * lanes[run], true);
    for (const end = row++ + 64; row < end; row++) values[row] += values[row - 1];
  }
}

export class TransposedDeltaArray extends DerivedArray {
  private readonly bases: PhysicalArray;
  private readonly transposition: Transposition;

  /** `deltas` are whole blocks. */
  constructor(deltas: PhysicalArray, bases: PhysicalArray) {
    super(deltas);
    this.bases = bases;
    this.transposition = transpositions.getOrInsertComputed(deltas.byteWidth, createTransposition);
  }

  read(start: number, end: number, out: TypedArray, byteOffset: number): void {
    const { byteWidth } = this;
    const { positions, lanes } = this.transposition;
    const [firstBlock, endBlock] = [Math.floor(start / BLOCK_ROWS), countBlocks(end)];
    withScratch(() => {
      const deltas = decodeValues(this.source, firstBlock * BLOCK_ROWS, endBlock * BLOCK_ROWS);
      const bases = decodeValues(this.bases, firstBlock * lanes.length, endBlock * lanes.length);
      const values = scratch.allocate(byteWidth, deltas.length);
      for (let row = 0, base = 0; row < deltas.length; row += BLOCK_ROWS, base += lanes.length) {
        const block = values.slice(row, row + BLOCK_ROWS);
        takeValues(deltas.slice(row, row + BLOCK_ROWS), positions, block.array, block.byteOffset);
        (byteWidth === 8 ? accumulateWideRuns : accumulateRuns)(block, bases.slice(base, base + lanes.length), lanes);
      }
      values.slice(start - firstBlock * BLOCK_ROWS, end - firstBlock * BLOCK_ROWS).writeTo(out, byteOffset);
    });
  }
}
