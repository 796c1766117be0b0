// A file is a signature and then frames. A frame is a kind, a length, that many bytes, and a checksum of all three.

import { memoryKernels } from '../addon/memory-kernels.ts';
import { getFieldsByteLength, type SerializedField } from '../arrays/array.ts';
import { createCorruptionError, createUnsupportedError } from '../types/errors.ts';
import { rejectOtherFormat } from '../types/file-formats.ts';
import { ByteReader, readInt32At } from './byte-reader.ts';
import type { ByteWriter } from './byte-writer.ts';

const MAGIC = [0x4c, 0x50, 0x4b];
const VERSION = 1;

/** The version is followed by its complement, which distinguishes a newer file from a corrupt one. */
export const SIGNATURE_BYTES = MAGIC.length + 2;

export function writeSignature(writer: ByteWriter): void {
  for (const byte of MAGIC) writer.writeByte(byte);
  writer.writeByte(VERSION);
  writer.writeByte(~VERSION);
}

/** The third byte of the signature. Any two differ in at least two bits. */
export const Layout = { plain: 0x4b, appendable: 0x41, converting: 0x54 } as const;
export const LAYOUT_OFFSET = 2;

/** Whether an appender has changed the signature. Its last two bytes then locate the commit slots. */
export const hasAppendSignature = (bytes: Uint8Array): boolean =>
  (bytes[LAYOUT_OFFSET] === Layout.appendable || bytes[LAYOUT_OFFSET] === Layout.converting) &&
  bytes.length >= SIGNATURE_BYTES &&
  bytes[0] === MAGIC[0] &&
  bytes[1] === MAGIC[1];

export const readSlotsCode = (signature: Uint8Array): number => signature[3] | (signature[4] << 8);

export const createAppendSignature = (layout: number, slotsCode: number): Uint8Array =>
  Uint8Array.of(MAGIC[0], MAGIC[1], layout, slotsCode, slotsCode >>> 8);

export const createTruncationError = (name: string, byteLength: number, expected: number): Error =>
  createCorruptionError(`${name} is truncated: it has ${byteLength} bytes, expected at least ${expected}`);

export function checkSignature(bytes: Uint8Array): void {
  if (bytes.length < SIGNATURE_BYTES) throw createTruncationError('the signature', bytes.length, SIGNATURE_BYTES);
  if (hasAppendSignature(bytes)) return;
  if (bytes[0] !== MAGIC[0] || bytes[1] !== MAGIC[1] || bytes[2] !== MAGIC[2] || (bytes[3] ^ bytes[4]) !== 0xff) {
    rejectOtherFormat(bytes, 'lanepack');
    const actual = Uint8Array.from(bytes.subarray(0, SIGNATURE_BYTES)).toHex();
    throw createCorruptionError(`this is not lanepack data: the signature is ${actual}, expected 4c504b01fe`);
  }
  if (bytes[3] !== VERSION) throw createUnsupportedError(`format version ${bytes[3]}`);
}

/**
 * A `single` frame holds the descriptor and one column chunk, and a `small` one all fields of a short column. Only an
 * appendable file has the kinds from `commit` on.
 */
export const FrameKind = {
  single: 1,
  rowGroupHeader: 2,
  chunk: 3,
  footer: 4,
  small: 5,
  commit: 6,
  root: 7,
  node: 8,
  metadata: 9,
  copy: 10,
} as const;
export type FrameKind = (typeof FrameKind)[keyof typeof FrameKind];

/** Whether a frame of this kind is the only one of its file. */
export const isOnlyFrame = (kind: number): boolean => kind === FrameKind.single || kind === FrameKind.small;

export const FRAME_HEADER_BYTES = 5;
export const FRAMING_BYTES = FRAME_HEADER_BYTES + 4;

export const getFrameByteLength = (fields: readonly SerializedField[]): number =>
  FRAMING_BYTES + getFieldsByteLength(fields);

/** The size of the whole frame at `byteOffset`, according to its header. */
export const readFrameByteLength = (bytes: Uint8Array, byteOffset: number): number =>
  FRAMING_BYTES + (readInt32At(bytes, byteOffset + 1) >>> 0);

/** Returns the checksum. */
export function writeFrame(writer: ByteWriter, kind: FrameKind, fields: readonly SerializedField[]): number {
  const start = writer.byteOffset;
  writer.writeByte(kind);
  writer.writeUint32(getFieldsByteLength(fields));
  for (const field of fields) writer.writeField(field);
  const checksum = memoryKernels.computeCrc32c(writer.byteOffset - start, writer.array, start);
  writer.writeUint32(checksum);
  return checksum;
}

/** The expected location of a frame, and the checksum that the footer records for it, if there is a footer. */
export class Frame {
  readonly bytes: Uint8Array;
  readonly byteOffset: number;
  readonly byteLength: number;
  readonly expectedChecksum: number | undefined;
  /** The offset of `bytes` in the file, for error messages. */
  readonly baseOffset: number;
  /** For error messages, where a column has frames of several files. */
  fileName: string | undefined = undefined;

  constructor(bytes: Uint8Array, byteOffset: number, byteLength: number, expectedChecksum?: number, baseOffset = 0) {
    this.bytes = bytes;
    this.byteOffset = byteOffset;
    this.byteLength = byteLength;
    this.expectedChecksum = expectedChecksum;
    this.baseOffset = baseOffset;
  }

  /** Verifies the frame, and returns a reader of its contents. `knownChecksum` must have just been computed from it. */
  open(kind: FrameKind, knownChecksum?: number): ByteReader {
    const { bytes, byteOffset, byteLength } = this;
    const end = byteOffset + byteLength - 4;
    if (byteLength < FRAMING_BYTES) throw createTruncationError('a frame', byteLength, FRAMING_BYTES);
    if (end + 4 > bytes.length) throw createTruncationError('the data', bytes.length, end + 4);
    const checksum = knownChecksum ?? memoryKernels.computeCrc32c(end - byteOffset, bytes, byteOffset);
    this.checkField('checksum', checksum >>> 0, readInt32At(bytes, end) >>> 0);
    this.checkField('checksum', checksum >>> 0, (this.expectedChecksum ?? checksum) >>> 0);
    this.checkField('frame kind', bytes[byteOffset], kind);
    this.checkField('frame size', readFrameByteLength(bytes, byteOffset), byteLength);
    return new ByteReader(bytes, byteOffset + FRAME_HEADER_BYTES, end);
  }

  private checkField(fieldName: string, actual: number, expected: number): void {
    if (actual === expected) return;
    const start = this.baseOffset + this.byteOffset;
    const location = `bytes ${start} to ${start + this.byteLength}${this.fileName ? ` of ${this.fileName}` : ''}`;
    throw createCorruptionError(`the ${fieldName} of ${location} is ${actual}, expected ${expected}`);
  }
}
