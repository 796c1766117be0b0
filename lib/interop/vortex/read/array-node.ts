import type { ByteWidth, Span } from '../../../addon/span.ts';
import type { PhysicalArray } from '../../../arrays/physical-array.ts';
import { createCorruptionError, createUnsupportedError } from '../../../types/errors.ts';
import type { NumberType } from '../../../types/numbers.ts';
import { BOOL_DTYPE, createPrimitiveDType, type DType, PTYPES } from '../format/dtype.ts';
import { Message } from '../format/protobuf.ts';
import { toValidity, type Validity } from './bitmap.ts';
import type { ImportedArray } from './imported-array.ts';
import { resizeIntegers } from './integer-ops.ts';
import { checkChunkLength } from './nested-values.ts';
import { getPhysical } from './numeric-values.ts';
import { createPlaceholder } from './scalar.ts';

/** Parses an array of at least one row. Returns undefined for a data type that its encoding cannot hold. */
export type ArrayParser = (node: ArrayNode, dtype: DType, length: number) => ImportedArray | undefined;

/** Lookup tables are decoded whole. One may have this many entries, and one more for each bit that encodes it. */
const BASE_TABLE_LIMIT = 1 << 24;

/** Checks a number of dictionary entries, runs or patches against the `byteLength` that encodes them. */
export function checkTableSize(id: string, entryCount: number, byteLength: number): number {
  if (entryCount <= BASE_TABLE_LIMIT + 8 * byteLength) return entryCount;
  throw createUnsupportedError(`${id} with a table of ${entryCount} entries in ${byteLength} bytes`);
}

export const readIntegerType = (message: Message, tag: number): NumberType => PTYPES[message.getNumber(tag, 0, 7)];

/** A serialized array. It stores neither its data type nor its length: its parent supplies both. */
export class ArrayNode {
  readonly id: string;
  readonly buffers: readonly Span[];
  readonly children: readonly ArrayNode[];
  readonly byteLength: number;
  private readonly parser: ArrayParser;
  private readonly metadataBytes: Span;
  private cachedMetadata: Message | undefined = undefined;

  constructor(id: string, parser: ArrayParser, metadata: Span, buffers: Span[], children: ArrayNode[]) {
    this.id = id;
    this.buffers = buffers;
    this.children = children;
    this.byteLength = [...buffers, ...children].reduce((total, { byteLength }) => total + byteLength, 0);
    this.parser = parser;
    this.metadataBytes = metadata;
  }

  get metadata(): Message {
    this.cachedMetadata ??= new Message(this.metadataBytes, `the metadata of ${this.id}`);
    return this.cachedMetadata;
  }

  /** Encodings hold at least one row, so an empty array becomes a placeholder that no row references. */
  parse(dtype: DType, length: number): ImportedArray {
    const array = checkChunkLength(length) === 0 ? createPlaceholder(dtype) : this.parser(this, dtype, length);
    if (array) return array;
    throw createCorruptionError(`${this.id} cannot hold ${dtype.type.name}, expected an encoding for that type`);
  }

  /** If `length` is given, the buffer must have exactly that many elements. */
  getBuffer(index: number, byteWidth: ByteWidth = 1, length?: number): Span {
    const { id, buffers } = this;
    const bytes = buffers[index];
    if (!bytes) throw createCorruptionError(`${id} has ${buffers.length} buffers, expected at least ${index + 1}`);
    if (length === undefined || bytes.length === length * byteWidth)
      return bytes.reinterpret(byteWidth, Math.floor(bytes.length / byteWidth));
    throw createCorruptionError(`buffer ${index} of ${id} has ${bytes.length} bytes, expected ${length * byteWidth}`);
  }

  parseChild(index: number, dtype: DType, length: number): ImportedArray {
    if (this.children[index]) return this.children[index].parse(dtype, length);
    throw createCorruptionError(`${this.id} has ${this.children.length} children, expected at least ${index + 1}`);
  }

  parseNumbers(index: number, ptype: NumberType, length: number): { physical: PhysicalArray; validity: Validity } {
    const child = this.parseChild(index, createPrimitiveDType(ptype), length);
    return { physical: getPhysical(child), validity: child.validity };
  }

  /** Parses a child of offsets or sizes as u32. Field `typeTag` of the metadata holds its stored type. */
  parseIndices(index: number, typeTag: number, length: number): PhysicalArray {
    return resizeIntegers(this.parseNumbers(index, readIntegerType(this.metadata, typeTag), length).physical, 4);
  }

  /** The array has a validity child, at `index`, if it has one more child than `requiredCount`. */
  parseValidity(index: number, length: number, requiredCount = index): Validity {
    const [id, count] = [this.id, this.children.length];
    if (count === requiredCount) return undefined;
    if (count === requiredCount + 1) return toValidity(getPhysical(this.parseChild(index, BOOL_DTYPE, length)));
    throw createCorruptionError(`${id} has ${count} children, expected ${requiredCount} or ${requiredCount + 1}`);
  }

  /** Reads a number of dictionary entries, runs or patches from field `tag` of `message`. */
  readTableSize(tag: number, min: number, max?: number, message = this.metadata): number {
    return checkTableSize(this.id, message.getNumber(tag, min, max), this.byteLength);
  }
}
