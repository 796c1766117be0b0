// Each reads the rows of one array of the decoded tape in order, as JS values. They are reused for every frame of a type.

import type { TypedArray } from '../../addon/memory-kernels.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import { getBinaryValue } from '../../arrays/text-decode.ts';
import { createRowAssembler, type ProductType } from '../../encodings/nested/row-assembler.ts';
import { setKey } from '../../encodings/nested/set-key.ts';
import { COMPILE_THRESHOLD_ROWS } from '../../types/codegen-cache.ts';
import { copyTypedArray, type NumberType, unboxNumber } from '../../types/numbers.ts';
import { getTypedArrayConstructor, getValueFactory, type ValueFactory } from '../../types/stored-values.ts';
import { getPhysicalType, type Type } from '../../types/type.ts';
import type { SchemaNode } from './schema.ts';
import type { Tape } from './tape.ts';

export interface ValueReader {
  /** The array has `count` rows, and its contents start at `byteOffset` of the tape. */
  reset(byteOffset: number, count: number): void;
  /** The next row. */
  get(): unknown;
}

/** The text entries of the frame that is being read. */
export interface TextEntries {
  strings: readonly string[];
  bytes: BinaryArray;
}

class NumberReader implements ValueReader {
  readonly numbers: TypedArray;
  index = 0;

  constructor(numbers: TypedArray) {
    this.numbers = numbers;
  }

  reset(byteOffset: number): void {
    this.index = byteOffset / this.numbers.BYTES_PER_ELEMENT;
  }

  get(): unknown {
    const value = this.numbers[this.index++];
    return typeof value === 'number' ? unboxNumber(value) : value;
  }
}

/** Most numbers are doubles, so they have code that sees no other kind of array. */
class DoubleReader implements ValueReader {
  readonly numbers: Float64Array;
  index = 0;

  constructor({ doubles }: Tape) {
    this.numbers = doubles;
  }

  reset(byteOffset: number): void {
    this.index = byteOffset >>> 3;
  }

  get(): unknown {
    return unboxNumber(this.numbers[this.index++]);
  }
}

class ConvertingReader implements ValueReader {
  private readonly stored: ValueReader;
  private readonly createValue: ValueFactory;

  constructor(stored: ValueReader, createValue: ValueFactory) {
    this.stored = stored;
    this.createValue = createValue;
  }

  reset(byteOffset: number, count: number): void {
    this.stored.reset(byteOffset, count);
  }

  get(): unknown {
    return this.createValue(this.stored.get());
  }
}

class StringReader implements ValueReader {
  protected readonly words: Int32Array;
  protected readonly entries: TextEntries;
  protected index = 0;

  constructor({ words }: Tape, entries: TextEntries) {
    this.words = words;
    this.entries = entries;
  }

  reset(byteOffset: number): void {
    this.index = byteOffset >>> 2;
  }

  get(): unknown {
    return this.entries.strings[this.words[this.index++]];
  }
}

class BinaryReader extends StringReader {
  override get(): Uint8Array {
    return getBinaryValue(this.entries.bytes, this.words[this.index++]);
  }
}

class BitReader implements ValueReader {
  private readonly words: Int32Array;
  private position = 0;

  constructor({ words }: Tape) {
    this.words = words;
  }

  reset(byteOffset: number): void {
    this.position = 8 * byteOffset;
  }

  get(): boolean {
    const position = this.position++;
    return ((this.words[position >>> 5] >>> position) & 1) === 1;
  }
}

class NullableReader implements ValueReader {
  private readonly present: BitReader;
  private readonly values: ValueReader;
  private readonly missing: null | undefined;

  constructor(tape: Tape, values: ValueReader, missing: null | undefined) {
    this.present = new BitReader(tape);
    this.values = values;
    this.missing = missing;
  }

  reset(byteOffset: number): void {
    this.present.reset(byteOffset);
  }

  get(): unknown {
    return this.present.get() ? this.values.get() : this.missing;
  }
}

class ListReader implements ValueReader {
  private readonly words: Int32Array;
  protected readonly items: ValueReader;
  private index = 0;

  constructor({ words }: Tape, items: ValueReader) {
    this.words = words;
    this.items = items;
  }

  reset(byteOffset: number): void {
    this.index = byteOffset >>> 2;
  }

  protected readLength(): number {
    const index = this.index++;
    return this.words[index + 1] - this.words[index];
  }

  get(): unknown {
    const values = new Array(this.readLength());
    for (let i = 0; i < values.length; i++) values[i] = this.items.get();
    return values;
  }
}

class MapReader extends ListReader {
  override get(): unknown {
    const [keys, values] = (this.items as StructReader).fields;
    const map = {};
    for (let count = this.readLength(); count > 0; count--) setKey(map, keys.get() as string, values.get());
    return map;
  }
}

class TypedArrayReader extends ListReader {
  private readonly arrayClass: NumberType['array'];

  constructor(tape: Tape, items: ValueReader, arrayClass: NumberType['array']) {
    super(tape, items);
    this.arrayClass = arrayClass;
  }

  override get(): TypedArray {
    const items = this.items as NumberReader;
    const start = items.index;
    items.index += this.readLength();
    return copyTypedArray(items.numbers, start, items.index, this.arrayClass);
  }
}

class VariantsReader implements ValueReader {
  private readonly bytes: Uint8Array;
  private readonly variants: readonly ValueReader[];
  /** Undefined for a union. */
  private readonly names: readonly string[] | undefined;
  private index = 0;

  constructor({ bytes }: Tape, variants: readonly ValueReader[], names: readonly string[] | undefined) {
    this.bytes = bytes;
    this.variants = variants;
    this.names = names;
  }

  reset(byteOffset: number): void {
    this.index = byteOffset;
  }

  get(): unknown {
    const tag = this.bytes[this.index++];
    const value = this.variants[tag].get();
    return this.names ? { tag: this.names[tag], value } : value;
  }
}

class StructReader implements ValueReader {
  get!: () => unknown;
  readonly fields: readonly ValueReader[];
  private readonly type: ProductType;
  private rowCount = 0;

  constructor(type: ProductType, fields: readonly ValueReader[]) {
    this.type = type;
    this.fields = fields;
  }

  /** The assembler is replaced once, when the type has had enough rows to be compiled. */
  reset(_byteOffset: number, count: number): void {
    if (this.rowCount >= COMPILE_THRESHOLD_ROWS) return;
    this.rowCount += count;
    if (!this.get || this.rowCount >= COMPILE_THRESHOLD_ROWS)
      this.get = createRowAssembler('readers', this.type, this.rowCount, this.fields) as () => unknown;
  }
}

export function createValueReader(
  node: SchemaNode,
  children: readonly ValueReader[],
  tape: Tape,
  entries: TextEntries,
): ValueReader {
  const reader = createStorageReader(node.storageType, children, tape, entries);
  const createValue = getValueFactory(node.type);
  return createValue ? new ConvertingReader(reader, createValue) : reader;
}

function createStorageReader(
  type: Type,
  children: readonly ValueReader[],
  tape: Tape,
  entries: TextEntries,
): ValueReader {
  const physicalType = getPhysicalType(type);
  if (physicalType)
    return physicalType.name === 'f64' ? new DoubleReader(tape) : new NumberReader(tape.getNumbers(physicalType));
  switch (type.kind) {
    case 'bool':
      return new BitReader(tape);
    case 'string':
      return new StringReader(tape, entries);
    case 'binary':
      return new BinaryReader(tape, entries);
    case 'nullable':
    case 'optional':
      return new NullableReader(tape, children[0], type.kind === 'nullable' ? null : undefined);
    case 'list': {
      const arrayClass = getTypedArrayConstructor(type);
      return arrayClass ? new TypedArrayReader(tape, children[0], arrayClass) : new ListReader(tape, children[0]);
    }
    case 'map':
      return new MapReader(tape, children[0]);
    case 'struct':
    case 'tuple':
      return new StructReader(type, children);
    default:
      return new VariantsReader(tape, children, type.kind === 'enum' ? [...type.names] : undefined);
  }
}
