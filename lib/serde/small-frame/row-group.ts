// A small frame as a row group, for the readers that need arrays: each field is converted when it is first used.

import { copySpan } from '../../addon/allocate.ts';
import { withScratch } from '../../addon/scratch.ts';
import { TAPE_HEADER_BYTES, TapeKind } from '../../addon/small-frame-kernels.ts';
import type { Span } from '../../addon/span.ts';
import {
  type BinaryArray,
  BooleanArray,
  type CanonicalArray,
  CanonicalListArray,
  CanonicalOptionsArray,
  CanonicalStructArray,
  CanonicalVariantsArray,
} from '../../arrays/canonical.ts';
import { createEmptyArray } from '../../arrays/empty.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import { copyArray } from '../../encodings/copy.ts';
import type { LogicalArray } from '../../encodings/logical-array.ts';
import { options } from '../../encodings/nested/options.ts';
import { textDictionary } from '../../encodings/text/dictionary.ts';
import type { Compressor } from '../../schemes/compressor.ts';
import { SMALL_FRAME_ID } from '../../schemes/editions.ts';
import { createCompressor } from '../../schemes/registry.ts';
import { getChunkTypes, isRecord, type Type } from '../../types/type.ts';
import type { EncodingNode } from '../chunk-parser.ts';
import { Frame, FrameKind } from '../frame.ts';
import { ColumnChunk, RowGroup } from '../row-group.ts';
import type { SmallFrame } from './read.ts';
import type { SchemaNode } from './schema.ts';
import { getArrayByteLength, getTape, TAPE_NUMBER_TYPES, viewEntries } from './tape.ts';
import { encodeStream } from './tape-writer.ts';
import { readSmallRows } from './values.ts';

/** A copy of the decoded tape. */
class DecodedFrame {
  private readonly tape: Span;
  /** Of each array's header. */
  private readonly byteOffsets: number[] = [];
  private readonly entries: BinaryArray;

  constructor({ schema, stream, rowCount }: SmallFrame) {
    const shared = getTape();
    const entriesOffset = shared.decode(stream, schema.commands, rowCount);
    const { data } = viewEntries(shared.span, entriesOffset);
    this.tape = copySpan(shared.span.slice(0, data.byteOffset + data.length));
    this.entries = viewEntries(this.tape, entriesOffset);
    let byteOffset = 0;
    for (const { kind } of schema.nodes) {
      this.byteOffsets.push(byteOffset);
      byteOffset += getArrayByteLength(kind, shared.words[byteOffset >>> 2]);
    }
  }

  /** May allocate scratch memory. */
  getCanonical({ kind, type, index, children }: SchemaNode): CanonicalArray {
    const count = this.tape.reinterpret(4, 1, this.byteOffsets[index]).get(0);
    if (count === 0) return createEmptyArray(type);
    const contents = this.tape.reinterpret(1, count, this.byteOffsets[index] + TAPE_HEADER_BYTES);
    const arrays = children.map((child) => this.getCanonical(child));
    switch (kind) {
      case TapeKind.bits: {
        const bits = new BooleanArray(count, contents.slice(0, (count + 7) >>> 3));
        return arrays.length > 0 ? new CanonicalOptionsArray(bits, arrays[0]) : bits;
      }
      case TapeKind.text:
        return this.entries.take({ indices: contents.reinterpret(4, count) });
      case TapeKind.offsets:
        return new CanonicalListArray(contents.reinterpret(4, count + 1), arrays[0]);
      case TapeKind.tags:
        return new CanonicalVariantsArray(contents, arrays);
      case TapeKind.struct:
        return new CanonicalStructArray(count, arrays);
      default:
        return new PrimitiveArray(contents.reinterpret(TAPE_NUMBER_TYPES[kind].byteWidth, count));
    }
  }
}

let plainCompressor: Compressor | undefined;

/** It leaves values uncompressed, but keeps text in a dictionary, so that equal rows share a string. */
function getPlainCompressor(): Compressor {
  plainCompressor ??= createCompressor(new Set([options.id, textDictionary.id]), []);
  return plainCompressor;
}

class SmallFrameChunk extends ColumnChunk {
  private readonly source: SmallFrame;
  private readonly node: SchemaNode;
  private readonly getDecoded: () => DecodedFrame;
  private converted: LogicalArray | undefined = undefined;

  constructor(type: Type, share: Frame, source: SmallFrame, node: SchemaNode, getDecoded: () => DecodedFrame) {
    super(type, source.rowCount, share, undefined);
    this.source = source;
    this.node = node;
    this.getDecoded = getDecoded;
  }

  override get isInSmallFrame(): boolean {
    return true;
  }

  override get array(): LogicalArray {
    this.converted ??= this.convert(this.getDecoded());
    return this.converted;
  }

  /** The frame is verified again for its first field only. */
  override reparse(): LogicalArray {
    if (this.node.index > 1) return this.array;
    this.source.frame.open(FrameKind.small);
    return this.convert(new DecodedFrame(this.source));
  }

  /** Fields share the compression of their text, so this gives the size that the field would have alone. */
  override describeEncodings(name: string): EncodingNode {
    const stream = withScratch(() => encodeStream(this.node, this.getDecoded().getCanonical(this.node)));
    return { name, id: SMALL_FRAME_ID, length: this.length, byteLength: stream?.length ?? 0, children: [] };
  }

  private convert(decoded: DecodedFrame): LogicalArray {
    const { type, node } = this;
    return withScratch(() => copyArray(getPlainCompressor().compress(decoded.getCanonical(node), type).array, type));
  }
}

class SmallRowGroup extends RowGroup {
  /** Undefined after the first read: a second suggests that more will follow, which the arrays serve faster. */
  private source: SmallFrame | undefined;

  constructor(source: SmallFrame, chunks: readonly ColumnChunk[]) {
    super(source.schema.type, source.rowCount, chunks, undefined);
    this.source = source;
  }

  override readRowsDirectly(): unknown[] | undefined {
    const { source } = this;
    this.source = undefined;
    return source && readSmallRows(source);
  }
}

export function createSmallRowGroup(source: SmallFrame): RowGroup {
  const { type, root } = source.schema;
  const nodes = isRecord(type) ? root.children : [root];
  const { bytes, byteOffset, byteLength } = source.frame;
  // For estimates of size, each field counts as an equal part of the frame.
  const share = new Frame(bytes, byteOffset, Math.floor(byteLength / nodes.length));
  let decoded: DecodedFrame | undefined;
  const getDecoded = (): DecodedFrame => {
    decoded ??= new DecodedFrame(source);
    return decoded;
  };
  const chunks = getChunkTypes(type).map(
    (chunkType, i) => new SmallFrameChunk(chunkType, share, source, nodes[i], getDecoded),
  );
  return new SmallRowGroup(source, chunks);
}
