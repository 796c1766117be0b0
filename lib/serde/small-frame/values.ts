// Decodes a small frame straight to the result of `decompress`, with no arrays in between.

import type { TypedArray } from '../../addon/memory-kernels.ts';
import { TAPE_HEADER_BYTES, TapeKind } from '../../addon/small-frame-kernels.ts';
import { BinaryArray } from '../../arrays/canonical.ts';
import { readStrings } from '../../arrays/text-decode.ts';
import { Container } from '../../builders/source.ts';
import type { NumberType } from '../../types/numbers.ts';
import { getPhysicalType } from '../../types/type.ts';
import type { SmallFrame } from './read.ts';
import type { SchemaNode, SmallSchema } from './schema.ts';
import { getArrayByteLength, getTape, viewEntries } from './tape.ts';
import { createValueReader, type TextEntries, type ValueReader } from './value-readers.ts';

const NO_STRINGS: readonly string[] = [];

class RowReader implements TextEntries {
  strings = NO_STRINGS;
  bytes!: BinaryArray;
  private readonly tape = getTape();
  private readonly nodes: readonly SchemaNode[];
  /** For each node. */
  private readonly readers: ValueReader[];
  private readonly hasBinaries: boolean;

  constructor({ nodes, root }: SmallSchema) {
    this.nodes = nodes;
    this.readers = new Array(nodes.length);
    this.hasBinaries = nodes.some(({ type }) => type.kind === 'binary');
    this.addReader(root);
  }

  readRows(rowCount: number, entriesOffset: number): unknown[] {
    this.bytes = viewEntries(this.tape.span, entriesOffset);
    const strings = new Array<string>(this.bytes.length);
    if (!this.hasBinaries) readStrings(this.bytes, strings, 0);
    this.resetReaders(strings);
    this.strings = strings;
    const [root] = this.readers;
    const rows = new Array(rowCount);
    for (let row = 0; row < rowCount; row++) rows[row] = root.get();
    this.strings = NO_STRINGS;
    return rows;
  }

  private addReader(node: SchemaNode): ValueReader {
    const children = node.children.map((child) => this.addReader(child));
    this.readers[node.index] = createValueReader(node, children, this.tape, this);
    return this.readers[node.index];
  }

  /** Binaries are not WTF-8, so among them the strings are decoded array by array. */
  private resetReaders(strings: string[]): void {
    const { nodes, readers, bytes } = this;
    const { words } = this.tape;
    for (let i = 0, byteOffset = 0, entryIndex = 0; i < nodes.length; i++) {
      const count = words[byteOffset >>> 2];
      const entryEnd = entryIndex + words[(byteOffset >>> 2) + 1];
      readers[i].reset(byteOffset + TAPE_HEADER_BYTES, count);
      if (this.hasBinaries && nodes[i].type.kind === 'string')
        readStrings(new BinaryArray(bytes.offsets.slice(entryIndex, entryEnd + 1), bytes.data), strings, entryIndex);
      byteOffset += getArrayByteLength(nodes[i].kind, count);
      entryIndex = entryEnd;
    }
  }
}

const rowReaders = new WeakMap<SmallSchema, RowReader>();

export function readSmallRows({ schema, stream, rowCount }: SmallFrame): unknown[] {
  const entriesOffset = getTape().decode(stream, schema.commands, rowCount);
  if (!rowReaders.has(schema)) rowReaders.set(schema, new RowReader(schema));
  return (rowReaders.get(schema) as RowReader).readRows(rowCount, entriesOffset);
}

/** Undefined for a typed array that may have nulls or is of a subclass. */
export function readSmallValues(frame: SmallFrame): unknown[] | TypedArray | undefined {
  const { descriptor, schema, stream, rowCount } = frame;
  if (descriptor.container === Container.array) return readSmallRows(frame);
  if (descriptor.container !== Container.typedArray || schema.root.kind > TapeKind.f64) return undefined;
  const tape = getTape();
  const numbers = tape.getNumbers(getPhysicalType(schema.root.type) as NumberType);
  const start = TAPE_HEADER_BYTES / numbers.BYTES_PER_ELEMENT;
  tape.decode(stream, schema.commands, rowCount);
  return numbers.slice(start, start + rowCount);
}
