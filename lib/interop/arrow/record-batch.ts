import { compressZstd } from '#platform';
import { allocateResult, allocateSpan } from '../../addon/allocate.ts';
import { memoryKernels } from '../../addon/memory-kernels.ts';
import { Span } from '../../addon/span.ts';
import { checkMaxBytes } from '../../types/max-bytes.ts';
import { viewAsBytes } from '../../types/numbers.ts';
import { builder, REF, type TableSchema } from '../flatbuffers/builder.ts';
import { addMetadata } from './key-values.ts';
import { MessageType, MetadataVersion } from './messages.ts';
import type { Metadata } from './schema.ts';
import type { ArrayBuffers, BodyBuffer, LazyBuffer } from './writer.ts';

const PREFIX_BYTES = 8;
const MESSAGE: TableSchema = [2, 1, REF, 8, REF];
const RECORD_BATCH: TableSchema = [8, REF, REF, REF, REF];
const ZSTD = 1;

/** Up to this size, `set` is faster than a call to the addon. */
const MAX_SET_BYTES = 1024;

/** Below this size, a zstd frame saves less than its header takes. */
const MIN_COMPRESSED_BYTES = 32;

/** Encodes the prefix and the metadata of a message. `addHeader` adds the table of its type. */
export function encodeMessageHeader(
  type: number,
  addHeader: () => number,
  bodyLength = 0,
  metadata?: Metadata,
): Uint8Array {
  const table = builder.build(() =>
    builder.addTable(MESSAGE, MetadataVersion.v5, type, addHeader(), bodyLength, addMetadata(metadata)),
  );
  const bytes = viewAsBytes(allocateSpan(1, PREFIX_BYTES + table.length));
  for (let i = 0; i < 4; i++) {
    bytes[i] = 0xff;
    bytes[4 + i] = table.length >>> (8 * i);
  }
  table.writeTo(bytes, PREFIX_BYTES);
  return bytes;
}

const getPaddedLength = ({ byteLength }: BodyBuffer): number => 8 * Math.ceil(byteLength / 8);

const sumPaddedLengths = (buffers: readonly BodyBuffer[]): number =>
  buffers.reduce((total, buffer) => total + getPaddedLength(buffer), 0);

/** Writes every byte, including the padding after each buffer. */
export function writeBuffers(buffers: readonly BodyBuffer[], output: Uint8Array<ArrayBuffer>, start: number): number {
  let offset = start;
  for (const buffer of buffers) {
    if (!ArrayBuffer.isView(buffer)) buffer.write(output, offset);
    else if (buffer.length <= MAX_SET_BYTES) output.set(buffer, offset);
    else memoryKernels.copyBytes(buffer.length, buffer, 0, output, offset);
    for (offset += buffer.byteLength; offset % 8 !== 0; offset++) output[offset] = 0;
  }
  return offset;
}

/** A buffer is prefixed with its length, or with -1 if it is stored uncompressed. */
function compressBuffer(bytes: Uint8Array): Uint8Array {
  if (bytes.length === 0) return new Uint8Array(0);
  const frame = bytes.length < MIN_COMPRESSED_BYTES ? bytes : compressZstd(bytes);
  const isSmaller = frame.length < bytes.length;
  const output = allocateSpan(1, 8 + Math.min(frame.length, bytes.length));
  output.view.setBigInt64(output.byteOffset, BigInt(isSmaller ? bytes.length : -1), true);
  Span.of(isSmaller ? frame : bytes).writeTo(output.array, output.byteOffset + 8);
  return viewAsBytes(output);
}

function compressBuffers(buffers: readonly BodyBuffer[]): Uint8Array[] {
  const body = allocateResult(sumPaddedLengths(buffers));
  writeBuffers(buffers, body, 0);
  let end = 0;
  return buffers.map((buffer) => {
    const start = end;
    end += getPaddedLength(buffer);
    return compressBuffer(body.subarray(start, start + buffer.byteLength));
  });
}

/** The arrays of a record batch, or the one array of a dictionary. */
export interface BatchContents {
  readonly length: number;
  readonly columns: readonly ArrayBuffers[];
  readonly metadata: Metadata;
  readonly dictionaryId?: number;
}

/** The message of one record batch or dictionary batch, whose size is known before its body is copied. */
export class RecordBatch implements LazyBuffer {
  readonly header: Uint8Array;
  readonly bodyLength: number;
  private readonly body: BodyBuffer[] = [];
  /** The length and the null count of each array. */
  private readonly nodes: number[] = [];
  private readonly variadicBufferCounts: number[] = [];

  /** `maxBytes` limits the body before it is compressed. */
  constructor({ length, columns, metadata, dictionaryId }: BatchContents, isCompressed: boolean, maxBytes: number) {
    for (const column of columns) this.addArray(column);
    if (isCompressed) {
      checkMaxBytes(sumPaddedLengths(this.body), maxBytes);
      this.body = compressBuffers(this.body);
    }
    this.bodyLength = sumPaddedLengths(this.body);
    const addBatch = (): number => this.addTable(length, isCompressed);
    const addDictionary = (): number => builder.addTable([8, REF], dictionaryId ?? 0, addBatch());
    this.header =
      dictionaryId === undefined
        ? encodeMessageHeader(MessageType.recordBatch, addBatch, this.bodyLength, metadata)
        : encodeMessageHeader(MessageType.dictionaryBatch, addDictionary, this.bodyLength, metadata);
  }

  get byteLength(): number {
    return this.header.length + this.bodyLength;
  }

  write(output: Uint8Array<ArrayBuffer>, start: number): void {
    output.set(this.header, start);
    writeBuffers(this.body, output, start + this.header.length);
  }

  private addArray({ length, nullCount, validity, buffers, children, variadicBufferCount }: ArrayBuffers): void {
    this.nodes.push(length, nullCount);
    if (validity) this.body.push(validity);
    for (const buffer of buffers) this.body.push(buffer);
    if (variadicBufferCount !== undefined) this.variadicBufferCounts.push(variadicBufferCount);
    for (const child of children) this.addArray(child);
  }

  private addTable(length: number, isCompressed: boolean): number {
    const ranges: number[] = [];
    let offset = 0;
    for (const buffer of this.body) {
      ranges.push(offset, buffer.byteLength);
      offset += getPaddedLength(buffer);
    }
    const [nodes, buffers] = [builder.addVector(8, this.nodes, 2), builder.addVector(8, ranges, 2)];
    const compression = isCompressed ? builder.addTable([1], ZSTD) : 0;
    const counts = this.variadicBufferCounts.length && builder.addVector(8, this.variadicBufferCounts);
    return builder.addTable(RECORD_BATCH, length, nodes, buffers, compression, counts);
  }
}
