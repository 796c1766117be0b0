import { allocateKernelMemory } from '../../addon/load.ts';
import type { TypedArray } from '../../addon/memory-kernels.ts';
import {
  SMALL_FRAME_WORKSPACE_BYTES,
  smallFrameKernels,
  TAPE_BYTES,
  TAPE_HEADER_BYTES,
  TapeKind,
} from '../../addon/small-frame-kernels.ts';
import { Span } from '../../addon/span.ts';
import { KERNEL_FAILURE } from '../../addon/text-kernels.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import { createCorruptionError } from '../../types/errors.ts';
import { type NumberType, numberTypes } from '../../types/numbers.ts';

/** Indexed by tape kind, except for f16. It is last, and a tape holds its bits as u16. */
export const TAPE_NUMBER_TYPES: readonly NumberType[] = Object.values(numberTypes);

const getNumberTypeIndex = ({ name }: NumberType): number => TAPE_NUMBER_TYPES.findIndex((type) => type.name === name);

export const getNumberTapeKind = (type: NumberType): number =>
  getNumberTypeIndex(type.name === 'f16' ? numberTypes.u16 : type);

export const padToWords = (byteLength: number): number => (byteLength + 7) & ~7;

/** The size of a decoded array, with its header and its padding. */
export function getArrayByteLength(kind: number, count: number): number {
  if (kind === TapeKind.struct) return TAPE_HEADER_BYTES;
  if (kind <= TapeKind.f64) return TAPE_HEADER_BYTES + padToWords(count * TAPE_NUMBER_TYPES[kind].byteWidth);
  if (kind === TapeKind.bits) return TAPE_HEADER_BYTES + padToWords((count + 7) >>> 3);
  return TAPE_HEADER_BYTES + padToWords(kind === TapeKind.tags ? count : 4 * count + 4);
}

/** The entries of all text arrays, whose header is at `byteOffset` of a decoded tape. */
export function viewEntries(tape: Span, byteOffset: number): BinaryArray {
  const header = tape.reinterpret(4, 2, byteOffset);
  const count = header.get(0);
  return new BinaryArray(
    tape.reinterpret(4, count + 1, byteOffset + TAPE_HEADER_BYTES),
    tape.reinterpret(1, header.get(1), byteOffset + getArrayByteLength(TapeKind.text, count)),
  );
}

/** No stream is longer: a float takes at most 16 bytes with its correction, and a byte of text at most 2. */
const MAX_STREAM_BYTES = 4 << 20;
const STREAM_OFFSET = TAPE_BYTES + SMALL_FRAME_WORKSPACE_BYTES;

/** The memory of the kernels, which every call reuses. Only the pages that are touched become resident. */
export class Tape {
  readonly bytes = allocateKernelMemory(STREAM_OFFSET + MAX_STREAM_BYTES + 8);
  readonly span = new Span(
    this.bytes,
    0,
    1,
    TAPE_BYTES,
    new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length),
  );
  private readonly numbers: readonly TypedArray[] = TAPE_NUMBER_TYPES.map(
    ({ array, byteWidth }) => new array(this.bytes.buffer, this.bytes.byteOffset, TAPE_BYTES / byteWidth),
  );
  readonly words = new Int32Array(this.bytes.buffer, this.bytes.byteOffset, TAPE_BYTES / 4);
  readonly doubles = this.numbers[TapeKind.f64] as Float64Array;

  getNumbers(type: NumberType): TypedArray {
    return this.numbers[getNumberTypeIndex(type)];
  }

  /** Encodes the first `byteLength` bytes. The result is valid until the next call. */
  encode(byteLength: number): Span | undefined {
    const { bytes } = this;
    // biome-ignore format: an array and its offset belong together
    const streamLength = smallFrameKernels.encodeSmallFrame(byteLength, bytes, 0, bytes, TAPE_BYTES,
      MAX_STREAM_BYTES, bytes, STREAM_OFFSET);
    return streamLength === KERNEL_FAILURE ? undefined : this.span.reinterpret(1, streamLength, STREAM_OFFSET);
  }

  /** Returns the offset of the text entries. */
  decode(stream: Span, commands: Uint16Array, rowCount: number): number {
    const { bytes } = this;
    // biome-ignore format: an array and its offset belong together
    const entriesOffset = smallFrameKernels.decodeSmallFrame(stream.length, stream.array, stream.byteOffset,
      commands.length / 3, commands, 0, rowCount, bytes, TAPE_BYTES, bytes, 0);
    if (entriesOffset !== KERNEL_FAILURE) return entriesOffset;
    throw createCorruptionError(
      `the ${stream.length} bytes of a small frame's stream are invalid, expected the arrays of ${rowCount} rows`,
    );
  }
}

let sharedTape: Tape | undefined;

export function getTape(): Tape {
  sharedTape ??= new Tape();
  return sharedTape;
}
