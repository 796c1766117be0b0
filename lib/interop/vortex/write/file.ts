import { allocateResult } from '../../../addon/allocate.ts';
import { Span } from '../../../addon/span.ts';
import { serializeType } from '../../../serde/type-codec.ts';
import { checkMaxBytes } from '../../../types/max-bytes.ts';
import type { Type } from '../../../types/type.ts';
import { builder, type FieldType, REF, type TableSchema } from '../../flatbuffers/builder.ts';
import { MAGIC, VERSION } from '../format/file.ts';
import { HINT_KEY, needsHint } from '../format/hint.ts';
import { addDType } from './dtype.ts';
import type { ExportNode } from './node.ts';

const LAYOUT_IDS = ['vortex.flat', 'vortex.chunked', 'vortex.struct'] as const;

/** Maps rows to segments. */
export interface LayoutSpec {
  readonly id: (typeof LAYOUT_IDS)[number];
  readonly length: number;
  readonly children: readonly LayoutSpec[];
  readonly segment?: number;
}

interface Extent {
  readonly byteOffset: number;
  readonly byteLength: number;
}

/** The widest element, and the alignment that FlatBuffers requires. */
const ALIGNMENT = 8;
const MAX_BUFFERS = 0xffff;
const MAX_SEGMENT_BYTES = 2 ** 32 - 1;

const getPadding = (byteOffset: number, alignment: number): number => -byteOffset & (alignment - 1);

const LAYOUT: TableSchema = [2, 8, REF, REF, REF];
const EXTENT: TableSchema = [8, 4, 1];
const ARRAY_NODE: TableSchema = [2, REF, REF, REF];
const REFS: TableSchema = [REF, REF, REF, REF, REF];

const addVectorUnlessEmpty = (type: FieldType, values: readonly number[]): number =>
  values.length && builder.addVector(type, values);

function addLayout({ id, length, children, segment }: LayoutSpec): number {
  const childVector = addVectorUnlessEmpty(REF, children.map(addLayout));
  const segments = segment === undefined ? 0 : builder.addVector(4, [segment]);
  return builder.addTable(LAYOUT, LAYOUT_IDS.indexOf(id), length, 0, childVector, segments);
}

const addExtent = ({ byteOffset, byteLength }: Extent): number =>
  builder.addTable(EXTENT, byteOffset, byteLength, Math.log2(ALIGNMENT));

function addIds(ids: readonly string[]): number {
  const specs = ids.map((id) => builder.addTable(REFS, builder.addString(id)));
  return builder.addVector(REF, specs);
}

/** Assigns each buffer its offset in the file, and copies it once, when the file's size is known. */
export class VortexFileWriter {
  private readonly buffers: { readonly byteOffset: number; readonly bytes: Span | readonly number[] }[] = [];
  /** Four u32 for each segment. */
  private readonly segmentSpecs: number[] = [];
  private readonly arrayIds: string[] = [];
  private readonly maxBytes: number;
  private byteLength = 0;

  constructor(maxBytes = Infinity) {
    this.maxBytes = maxBytes;
    this.append(MAGIC, 1);
  }

  private append(bytes: Span | readonly number[], alignment = ALIGNMENT): Extent {
    const byteOffset = this.byteLength + getPadding(this.byteLength, alignment);
    const byteLength = bytes instanceof Span ? bytes.byteLength : bytes.length;
    this.buffers.push({ byteOffset, bytes });
    this.byteLength = byteOffset + byteLength;
    checkMaxBytes(this.byteLength, this.maxBytes);
    return { byteOffset, byteLength };
  }

  /** Appends the node's buffers to the file, and two u32 for each of them to `bufferSpecs`. */
  private addNode(
    { id, metadata, buffers, children, alignment: nodeAlignment }: ExportNode,
    bufferSpecs: number[],
  ): number {
    if (!this.arrayIds.includes(id)) this.arrayIds.push(id);
    const bufferIndices = buffers.map((buffer) => {
      const alignment = nodeAlignment ?? buffer.byteWidth;
      const padding = getPadding(this.byteLength, alignment);
      const exponent = 31 - Math.clz32(alignment);
      return bufferSpecs.push(padding | (exponent << 16), this.append(buffer, alignment).byteLength) / 2 - 1;
    });
    const childTables = children.map((child) => this.addNode(child, bufferSpecs));
    const childVector = addVectorUnlessEmpty(REF, childTables);
    const [metadataVector, bufferVector] = [addVectorUnlessEmpty(1, metadata), addVectorUnlessEmpty(2, bufferIndices)];
    return builder.addTable(ARRAY_NODE, this.arrayIds.indexOf(id), metadataVector, childVector, bufferVector);
  }

  /** Appends an array of `length` rows as one segment. */
  appendSegment(root: ExportNode, length: number): LayoutSpec {
    this.byteLength += getPadding(this.byteLength, ALIGNMENT);
    const start = this.byteLength;
    const specs: number[] = [];
    const metadata = builder.build(() =>
      builder.addTable(REFS, this.addNode(root, specs), builder.addVector(4, specs, 2)),
    );
    const { byteLength: size } = this.append(metadata);
    this.append([size, size >>> 8, size >>> 16, size >>> 24], 1);
    const byteLength = this.byteLength - start;
    if (specs.length > 2 * MAX_BUFFERS || byteLength > MAX_SEGMENT_BYTES) {
      throw new RangeError(`A Vortex segment holds at most ${MAX_BUFFERS} buffers and 4 GiB`);
    }
    const specCount = this.segmentSpecs.push(start, Math.floor(start / 2 ** 32), byteLength, Math.log2(ALIGNMENT)) / 4;
    return { id: 'vortex.flat', length, children: [], segment: specCount - 1 };
  }

  finish(type: Type, root: LayoutSpec): Uint8Array<ArrayBuffer> {
    const hint = needsHint(type) && this.append(serializeType(type));
    const appendRoot = (addRoot: () => number): Extent => this.append(builder.build(addRoot));
    const dtype = appendRoot(() => addDType(type));
    const layout = appendRoot(() => addLayout(root));
    const footer = appendRoot(() =>
      builder.addTable(REFS, addIds(this.arrayIds), addIds(LAYOUT_IDS), builder.addVector(4, this.segmentSpecs, 4)),
    );
    const { byteLength } = appendRoot(() => {
      const entries = hint ? [builder.addTable(REFS, builder.addString(HINT_KEY), addExtent(hint))] : [];
      const metadata = addVectorUnlessEmpty(REF, entries);
      return builder.addTable(REFS, addExtent(dtype), addExtent(layout), 0, addExtent(footer), metadata);
    });
    this.append([VERSION, 0, byteLength, byteLength >>> 8, ...MAGIC], 1);
    return this.assemble();
  }

  private assemble(): Uint8Array<ArrayBuffer> {
    const output = allocateResult(this.byteLength);
    let position = 0;
    for (const { byteOffset, bytes } of this.buffers) {
      while (position < byteOffset) output[position++] = 0;
      if (bytes instanceof Span) bytes.writeTo(output, byteOffset);
      else for (let i = 0; i < bytes.length; i++) output[byteOffset + i] = bytes[i];
      position += bytes instanceof Span ? bytes.byteLength : bytes.length;
    }
    return output;
  }
}
