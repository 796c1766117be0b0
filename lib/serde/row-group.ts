import type { Span } from '../addon/span.ts';
import { checkFitsHeap, estimateUpperBound } from '../arrays/size-model.ts';
import type { ReferencedField } from '../encodings/cross-column/reference.ts';
import { createSizeEstimator, type LogicalArray } from '../encodings/logical-array.ts';
import { MAX_REFERENCE_DEPTH } from '../schemes/cross-column/reference-graph.ts';
import { createCorruptionError } from '../types/errors.ts';
import { getChunkFields, isRecord, type Type } from '../types/type.ts';
import { ByteReader, createReader } from './byte-reader.ts';
import { ChunkParser, type EncodingNode } from './chunk-parser.ts';
import { type Frame, FrameKind } from './frame.ts';

/** A column chunk may decode to this much on any heap, since it can be read without creating its JS values. */
const ALWAYS_ALLOWED_BYTES = 1 << 30;

/** This many values cannot exceed that, so their size is not estimated. */
const MAX_UNCHECKED_VALUES = ALWAYS_ALLOWED_BYTES / 128;

/** What the footer records of a column chunk, for pruning. `min` and `max` are empty if the type has no order. */
export interface ChunkStatistics {
  readonly nullCount: number;
  readonly min: Span;
  readonly max: Span;
}

/** A field that others refer to has one bitmap for absence, one for nulls, and its values. */
const MAX_REFERENCES_OF_REFERENCE = 3;

interface ParsedChunk {
  readonly array: LogicalArray;
  /** The longest chain of references from this column chunk. */
  readonly referenceDepth: number;
  /** The number of its arrays that have a reference. */
  readonly referenceCount: number;
}

function checkReferenceDepth(depth: number): void {
  if (depth > MAX_REFERENCE_DEPTH)
    throw createCorruptionError(
      `a chain of reference fields is ${depth} or more long, expected at most ${MAX_REFERENCE_DEPTH}`,
    );
}

/** One field of one row group. It is verified and parsed on first use. */
export class ColumnChunk {
  readonly type: Type;
  readonly length: number;
  readonly frame: Frame;
  /** From the footer. A single-frame file has none. */
  readonly statisticsBytes: Span | undefined;
  /** Where the array starts in a single frame, which was verified when the file was opened; otherwise -1. */
  private readonly singleFrameOffset: number;
  /** The row group whose other fields this one may refer to, if it is a record. */
  record: RowGroup | undefined = undefined;
  private cached: ParsedChunk | undefined = undefined;

  constructor(type: Type, length: number, frame: Frame, statisticsBytes: Span | undefined, singleFrameOffset = -1) {
    this.type = type;
    this.length = length;
    this.frame = frame;
    this.statisticsBytes = statisticsBytes;
    this.singleFrameOffset = singleFrameOffset;
  }

  get array(): LogicalArray {
    return this.parseOnce(0).array;
  }

  /** Whether reading `array` will compute the checksum of `frame`. */
  get isUnverified(): boolean {
    return !this.cached && !this.isSingleFrame && !this.isInSmallFrame;
  }

  /** Caches `array`, given the checksum that was just computed from `frame`. */
  parseWithChecksum(checksum: number): void {
    this.cached ??= this.parse(0, true, undefined, '', checksum);
  }

  /** If so, `array` is not the stored form, and is not compressed. */
  get isInSmallFrame(): boolean {
    return false;
  }

  get isSingleFrame(): boolean {
    return this.singleFrameOffset >= 0;
  }

  get statistics(): ChunkStatistics | undefined {
    return this.statisticsBytes && this.readStatistics(createReader(this.statisticsBytes));
  }

  /** The column chunks that the footer lists as this one's references. Undefined without a footer. */
  get references(): ColumnChunk[] | undefined {
    if (!this.statisticsBytes) return undefined;
    const reader = createReader(this.statisticsBytes);
    this.readStatistics(reader);
    const chunks = this.record?.chunks ?? [];
    const references: ColumnChunk[] = [];
    while (reader.remainingBytes > 0)
      references.push(chunks[reader.readNumber(0, chunks.length - 1, 'reference field index in the footer')]);
    return references;
  }

  /** Verifies and parses the bytes as they are now, with those of its references, and caches nothing. */
  reparse(): LogicalArray {
    if (this.isSingleFrame) this.frame.open(FrameKind.single);
    return this.parse(0, false).array;
  }

  describeEncodings(name: string): EncodingNode {
    const nodes: EncodingNode[] = [];
    this.parse(0, true, nodes, name);
    return nodes[0];
  }

  private readStatistics(reader: ByteReader): ChunkStatistics {
    const nullCount = reader.readNumber(0, this.length, 'null count');
    return { nullCount, min: reader.readSizedBuffer('minimum'), max: reader.readSizedBuffer('maximum') };
  }

  private parseOnce(depth: number): ParsedChunk {
    this.cached ??= this.parse(depth, true);
    return this.cached;
  }

  private parseReference(fieldIndex: number, depth: number, usesCache: boolean): ParsedChunk {
    const { chunks } = this.record as RowGroup;
    const chunk = chunks[fieldIndex];
    if (!chunk)
      throw createCorruptionError(`a reference field index is ${fieldIndex}, expected less than ${chunks.length}`);
    if (this.references?.includes(chunk) === false)
      throw createCorruptionError(`a reference field index is ${fieldIndex}, expected one that the footer lists`);
    checkReferenceDepth(depth);
    const parsed = usesCache ? chunk.parseOnce(depth) : chunk.parse(depth, false);
    checkReferenceDepth(depth + parsed.referenceDepth);
    if (parsed.referenceCount <= MAX_REFERENCES_OF_REFERENCE) return parsed;
    throw createCorruptionError(
      `a reference field has ${parsed.referenceCount} references, expected at most ${MAX_REFERENCES_OF_REFERENCE}`,
    );
  }

  /** `depth` is the number of references that led here. */
  private parse(depth: number, usesCache: boolean, nodes?: EncodingNode[], name = '', checksum?: number): ParsedChunk {
    const { frame, type, length, record } = this;
    const reader = this.isSingleFrame
      ? new ByteReader(frame.bytes, this.singleFrameOffset, frame.byteOffset + frame.byteLength - 4)
      : frame.open(FrameKind.chunk, checksum);
    let referenceDepth = 0;
    let referenceCount = 0;
    const resolveField = (index: number): ReferencedField => {
      const parsed = this.parseReference(index, depth + 1, usesCache);
      referenceDepth = Math.max(referenceDepth, parsed.referenceDepth + 1);
      referenceCount++;
      return { index, name: getChunkFields((record as RowGroup).type).names[index], array: parsed.array };
    };
    const parser = new ChunkParser(reader, nodes, record && resolveField);
    parser.mayDefer = usesCache;
    const array = parser.readArray(name, type, length);
    reader.expectEnd('a column chunk');
    // One row may hold nearly all of the values, and every way of reading can reach it.
    if (parser.maxValueCount > MAX_UNCHECKED_VALUES) {
      const estimate = createSizeEstimator(array, 0, length);
      checkFitsHeap(estimate, estimateUpperBound(estimate), ALWAYS_ALLOWED_BYTES);
    }
    return { array, referenceDepth, referenceCount };
  }
}

/** `chunks` and the column chunks that are needed to read them, according to the footer. */
export function includeReferences(chunks: Iterable<ColumnChunk>): ColumnChunk[] {
  const needed = new Set(chunks);
  // A Set iterates over what is added meanwhile.
  for (const chunk of needed) for (const reference of chunk.references ?? []) needed.add(reference);
  return [...needed];
}

/** Up to 65,536 stored rows, with a column chunk for each of `getChunkTypes(type)`. */
export class RowGroup {
  readonly type: Type;
  readonly length: number;
  readonly chunks: readonly ColumnChunk[];
  /** The frame that describes the row group to a streaming reader. Undefined unless a footer or a stream gave it. */
  readonly header: Frame | undefined;

  constructor(type: Type, length: number, chunks: readonly ColumnChunk[], header: Frame | undefined) {
    this.type = type;
    this.length = length;
    this.chunks = chunks;
    this.header = header;
    if (isRecord(type)) for (const chunk of chunks) chunk.record = this;
  }

  /** All rows as JS values, if that is cheaper than reading them through the arrays of the column chunks. */
  readRowsDirectly?(): unknown[] | undefined;

  verifyHeader(): void {
    this.header?.open(FrameKind.rowGroupHeader);
  }
}
