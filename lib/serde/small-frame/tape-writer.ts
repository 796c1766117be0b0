// Copies canonical arrays to the tape, and encodes them.

import {
  MAX_SMALL_ARRAY_VALUES,
  MAX_SMALL_FRAME_TEXT_BYTES,
  MAX_SMALL_FRAME_VALUES,
  TAPE_HEADER_BYTES,
  TapeKind,
} from '../../addon/small-frame-kernels.ts';
import type { Span } from '../../addon/span.ts';
import type {
  BinaryArray,
  BooleanArray,
  CanonicalArray,
  CanonicalListArray,
  CanonicalStructArray,
  CanonicalVariantsArray,
} from '../../arrays/canonical.ts';
import { getValidity, getValidValues } from '../../arrays/nulls.ts';
import { PrimitiveArray } from '../../arrays/physical-array.ts';
import type { SchemaNode } from './schema.ts';
import { getTape, padToWords } from './tape.ts';

/** Up to this many elements, a loop is faster than a call to the addon. */
const MAX_LOOP_COPY_LENGTH = 48;

class TapeWriter {
  private readonly tape = getTape();
  private byteOffset = 0;
  private valueCount = 0;
  private textByteLength = 0;

  /** Returns false if the arrays exceed the limits of a small frame. */
  writeArray(node: SchemaNode, array: CanonicalArray): boolean {
    const { length } = array;
    if (length === 0) return true;
    this.valueCount += length;
    if (length > MAX_SMALL_ARRAY_VALUES || this.valueCount > MAX_SMALL_FRAME_VALUES) return false;
    const { kind, children } = node;
    if (kind === TapeKind.struct) return this.writeChildren(children, (array as CanonicalStructArray).fields);
    this.tape.words[this.byteOffset >>> 2] = length;
    this.tape.words[(this.byteOffset >>> 2) + 1] = kind;
    this.byteOffset += TAPE_HEADER_BYTES;
    switch (kind) {
      case TapeKind.text:
        return this.writeText(array as BinaryArray);
      case TapeKind.bits:
        return children.length > 0 ? this.writeNullable(children[0], array) : this.writeBits(array as BooleanArray);
      case TapeKind.offsets:
        this.writeSpan((array as CanonicalListArray).offsets);
        return this.writeArray(children[0], (array as CanonicalListArray).items);
      case TapeKind.tags:
        this.writeSpan((array as CanonicalVariantsArray).tags);
        return this.writeChildren(children, (array as CanonicalVariantsArray).variants);
      default:
        return this.writeSpan((array as PrimitiveArray).values);
    }
  }

  encode(): Span | undefined {
    return this.tape.encode(this.byteOffset);
  }

  private writeChildren(nodes: readonly SchemaNode[], arrays: readonly CanonicalArray[]): boolean {
    for (let i = 0; i < nodes.length; i++) if (!this.writeArray(nodes[i], arrays[i])) return false;
    return true;
  }

  private writeNullable(child: SchemaNode, array: CanonicalArray): boolean {
    this.writeBits(getValidity(array));
    if (array.kind !== 'masked' || array.values.kind !== 'numbers')
      return this.writeArray(child, getValidValues(array));
    const numbers = array.getValidNumbers();
    return !numbers || this.writeArray(child, new PrimitiveArray(numbers));
  }

  private writeBits({ bits, length }: BooleanArray): true {
    return this.writeSpan(bits.slice(0, (length + 7) >>> 3));
  }

  private writeText({ offsets, data, length }: BinaryArray): boolean {
    const { words } = this.tape;
    const firstWord = this.byteOffset >>> 2;
    this.writeSpan(offsets);
    const bytes = data.slice(words[firstWord], words[firstWord + length]);
    this.textByteLength += bytes.length;
    return this.textByteLength <= MAX_SMALL_FRAME_TEXT_BYTES && this.writeSpan(bytes);
  }

  private writeSpan(span: Span): true {
    if (span.length > MAX_LOOP_COPY_LENGTH || !this.copyElements(span)) span.writeTo(this.tape.bytes, this.byteOffset);
    this.byteOffset += padToWords(span.byteLength);
    return true;
  }

  /** Handles the spans that builders produce. JS does not preserve the bits of a NaN. */
  private copyElements({ array, byteOffset, byteWidth, length }: Span): boolean {
    const { bytes, words, doubles } = this.tape;
    const target = this.byteOffset;
    if (byteWidth === 1 && array instanceof Uint8Array) {
      for (let i = 0; i < length; i++) bytes[target + i] = array[byteOffset + i];
    } else if (byteWidth === 4 && byteOffset === 0 && (array instanceof Int32Array || array instanceof Uint32Array)) {
      for (let i = 0; i < length; i++) words[(target >>> 2) + i] = array[i];
    } else if (byteWidth === 8 && byteOffset === 0 && array instanceof Float64Array) {
      for (let i = 0; i < length; i++) {
        if (Number.isNaN(array[i])) return false;
        doubles[(target >>> 3) + i] = array[i];
      }
    } else {
      return false;
    }
    return true;
  }
}

/** The stream of a small frame, if the arrays are within its limits. It is valid until the next call. */
export function encodeStream(node: SchemaNode, array: CanonicalArray): Span | undefined {
  const writer = new TapeWriter();
  return writer.writeArray(node, array) ? writer.encode() : undefined;
}
