import type { ByteWidth, Span } from '../addon/span.ts';
import type { Encoding } from '../arrays/array.ts';
import type { PageSource } from '../arrays/page-data.ts';
import { MAX_PHYSICAL_DEPTH, type PhysicalArray } from '../arrays/physical-array.ts';
import type { BitmapArray } from '../encodings/bitmap.ts';
import { Reference, type ReferencedField, type ReferenceReader } from '../encodings/cross-column/reference.ts';
import { crossColumnEncodings } from '../encodings/cross-column/registry.ts';
import type { FieldReader, LogicalArray, LogicalEncoding } from '../encodings/logical-array.ts';
import { createNumericArray } from '../encodings/numeric.ts';
import { logicalEncodings, physicalEncodings } from '../encodings/registry.ts';
import { createCorruptionError, createUnsupportedError } from '../types/errors.ts';
import { MAX_FIELDS } from '../types/limits.ts';
import { getPhysicalType, type Type } from '../types/type.ts';
import { type ByteReader, createReader } from './byte-reader.ts';

function indexByTag<E extends Encoding>(encodings: readonly E[]): (E | undefined)[] {
  const table = new Array<E | undefined>(256).fill(undefined);
  for (const encoding of encodings) table[encoding.tag] = encoding;
  return table;
}

const physicalEncodingsByTag = indexByTag([...physicalEncodings, ...crossColumnEncodings]);
const logicalEncodingsByTag = indexByTag(logicalEncodings);

/** An array as `explain` shows it. Its size includes its children. */
export interface EncodingNode {
  readonly name: string;
  readonly id: string;
  readonly length: number;
  byteLength: number;
  readonly children: EncodingNode[];
}

/** Gives the field at an index of the row group, or throws if the column chunk may not refer to it. */
export type FieldResolver = (fieldIndex: number) => ReferencedField;

const rejectReference: FieldResolver = (fieldIndex) => {
  throw createCorruptionError(`a column chunk outside a record refers to field ${fieldIndex}, expected no reference`);
};

const rejectDeferredReference: FieldResolver = (fieldIndex) => {
  throw createCorruptionError(`a stream of a template refers to field ${fieldIndex}, expected no reference`);
};

/** Parses the bytes of a column chunk into arrays, which borrow them. */
export class ChunkParser implements FieldReader, ReferenceReader {
  /** An upper bound on the number of values that the parsed arrays decode to, from their lengths alone. */
  maxValueCount = 0;
  /** How many rows may repeat one value of the array that is being parsed. */
  private maxRepetitions = 1;
  /** False if all of the bytes must be validated now. */
  mayDefer = true;
  private depth = 0;
  private parentType: Type | undefined = undefined;
  private grandparentType: Type | undefined = undefined;
  private readonly reader: ByteReader;
  private nodes: EncodingNode[] | undefined;
  private readonly resolveField: FieldResolver;
  /** The options arrays around the array that is being parsed. */
  private readonly parents: { readonly present: BitmapArray; readonly valueCount: number }[] = [];

  /** Given `nodes`, it appends the description of the root array to them. */
  constructor(reader: ByteReader, nodes?: EncodingNode[], resolveField = rejectReference) {
    this.reader = reader;
    this.resolveField = resolveField;
    this.nodes = nodes;
  }

  readNumber(min: number, max: number, fieldName: string): number {
    return this.reader.readNumber(min, max, fieldName);
  }

  readBuffer(byteWidth: ByteWidth, length: number, fieldName: string): Span {
    return this.reader.readBuffer(byteWidth, length, fieldName);
  }

  readPages(byteLength: number): PageSource | undefined {
    return this.reader.readPages?.(byteLength);
  }

  readPhysicalArray(name: string, byteWidth: ByteWidth, length: number): PhysicalArray {
    const tag = this.reader.readByte('encoding tag');
    const encoding = physicalEncodingsByTag[tag];
    if (!encoding) throw createTagError(name, tag, 'numbers');
    if (++this.depth > MAX_PHYSICAL_DEPTH) {
      throw createCorruptionError(
        `the nesting depth of ${encoding.id} is ${this.depth}, expected at most ${MAX_PHYSICAL_DEPTH}`,
      );
    }
    const array = this.nodes
      ? this.recordNode(this.nodes, name, encoding, length, () => encoding.parse(this, byteWidth, length))
      : encoding.parse(this, byteWidth, length);
    this.depth--;
    return array;
  }

  readDeferred<T>(fieldName: string, parse: (reader: ChunkParser) => T): () => T {
    const { nodes } = this;
    const bytes = this.reader.readSizedBuffer(fieldName);
    let parsed: T | undefined;
    const parseOnce = (): T => {
      if (parsed) return parsed;
      const reader = createReader(bytes);
      const result = parse(new ChunkParser(reader, nodes, rejectDeferredReference));
      reader.expectEnd(fieldName);
      parsed = result;
      return result;
    };
    if (nodes || !this.mayDefer) parseOnce();
    return parseOnce;
  }

  readReference(length: number): Reference {
    const field = this.resolveField(this.readNumber(0, MAX_FIELDS - 1, 'reference field index'));
    const { parents } = this;
    const selectors = parents.map(({ present }) => present);
    for (let depth = 0; depth <= parents.length; depth++) {
      const actual = selectors[depth]?.length ?? length;
      const expected = depth > 0 ? parents[depth - 1].valueCount : field.array.length;
      if (actual !== expected)
        throw createCorruptionError(`an array with a reference field has ${actual} rows, expected ${expected}`);
    }
    return new Reference(field, selectors, length);
  }

  readPresentValues(type: Type, valueCount: number, present: BitmapArray): LogicalArray {
    this.parents.push({ present, valueCount });
    const values = this.readArray('values', type, valueCount);
    this.parents.pop();
    return values;
  }

  readArray(name: string, type: Type, length: number): LogicalArray {
    this.maxValueCount += length * this.maxRepetitions;
    const tag = this.reader.readByte('encoding tag');
    const encoding = logicalEncodingsByTag[tag];
    const array = encoding && this.parseLogicalArray(name, encoding, type, length);
    if (array) return array;
    this.reader.byteOffset--;
    // A nullable with no nulls is stored as its values, and numbers as their physical array.
    if (type.kind === 'nullable') return this.readArray(name, type.inner, length);
    const physicalType = getPhysicalType(type);
    if (!physicalType) throw createTagError(name, tag, type.name);
    return createNumericArray(type, this.readPhysicalArray(name, physicalType.byteWidth, length));
  }

  /** Only an array whose child has its own type can nest deeper than the type does. */
  private parseLogicalArray(
    name: string,
    encoding: LogicalEncoding,
    type: Type,
    length: number,
  ): LogicalArray | undefined {
    const { parentType, grandparentType, maxRepetitions } = this;
    if (type === parentType && type === grandparentType) {
      throw createCorruptionError(`${encoding.id} is nested 3 deep in arrays of ${type.name}, expected at most 2`);
    }
    this.grandparentType = parentType;
    this.parentType = type;
    if (encoding.repeatsValues) this.maxRepetitions *= length;
    const array = this.nodes
      ? this.recordNode(this.nodes, name, encoding, length, () => encoding.parse(this, type, length))
      : encoding.parse(this, type, length);
    this.maxRepetitions = maxRepetitions;
    this.parentType = parentType;
    this.grandparentType = grandparentType;
    return array;
  }

  private recordNode<T>(siblings: EncodingNode[], name: string, { id }: Encoding, length: number, parse: () => T): T {
    const start = this.reader.byteOffset - 1;
    const node: EncodingNode = { name, id, length, byteLength: 0, children: [] };
    this.nodes = node.children;
    const array = parse();
    this.nodes = siblings;
    node.byteLength = this.reader.byteOffset - start;
    if (array) siblings.push(node);
    return array;
  }
}

function createTagError(name: string, tag: number, typeName: string): Error {
  const encoding = physicalEncodingsByTag[tag] ?? logicalEncodingsByTag[tag];
  if (!encoding) return createUnsupportedError(`the encoding with tag ${tag}`);
  return createCorruptionError(
    `the encoding of ${name || 'a column chunk'} is ${encoding.id}, expected one that holds ${typeName}`,
  );
}
