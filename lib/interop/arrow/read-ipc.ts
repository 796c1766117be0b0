// Turns the record batches and dictionary batches of Arrow IPC into arrays that borrow the message bodies.
import { decompressZstd } from '#platform';
import type { TypedArray } from '../../addon/memory-kernels.ts';
import { Span } from '../../addon/span.ts';
import { createCorruptionError, createUnsupportedError } from '../../types/errors.ts';
import type { SizeLimit } from '../../types/max-bytes.ts';
import { type NumberType, numberTypes } from '../../types/numbers.ts';
import { type Codec, decompressBuffer } from '../codecs/codec.ts';
import { decompressLz4Frames } from '../codecs/lz4-frame.ts';
import { addFieldPath, joinPath } from '../field-errors.ts';
import type { Table } from '../flatbuffers/table.ts';
import { type RandomAccess, readRange, wrapBytes } from '../random-access.ts';
import { type ArrowArray, createArray, getIntegerType } from './arrays.ts';
import { readMetadata } from './key-values.ts';
import { type Message, MessageType, MetadataVersion } from './messages.ts';
import {
  type ArrowField,
  type ArrowType,
  DateUnit,
  hasLargeOffsets,
  hasValidityBitmap,
  type Schema,
  TypeId,
  UnionMode,
} from './schema.ts';

/** Indexed by CompressionType. */
const CODECS: readonly Codec[] = [decompressLz4Frames, decompressZstd];

/** The length prefix of a buffer that a compressed batch stores uncompressed. */
const UNCOMPRESSED = -1;

const { u8, u16, i8, i32, i64, f32, f64 } = numberTypes;

/** Decimals and intervals are read as bytes. */
function getElementType(type: ArrowType): NumberType {
  if (type.typeId === TypeId.Int) return getIntegerType(type);
  if (type.typeId === TypeId.Float) return [u16, f32, f64][type.precision as number];
  if (type.typeId === TypeId.Date) return type.unit === DateUnit.day ? i32 : i64;
  if (type.typeId === TypeId.Time) return type.bitWidth === 32 ? i32 : i64;
  return type.typeId === TypeId.Timestamp || type.typeId === TypeId.Duration ? i64 : u8;
}

type Dictionaries = Map<bigint | undefined, ArrowArray[]>;

/** Consumes the field nodes and the buffers of one RecordBatch table, in schema order. */
class BatchReader {
  readonly length: number;
  private readonly vectors: Record<'nodes' | 'buffers' | 'variadicBufferCounts', Iterator<number>>;
  private readonly body: RandomAccess;
  private readonly codec: Codec | undefined;
  private readonly version: number;
  private readonly batchMetadata: ArrowArray['batchMetadata'];
  private readonly dictionaries: Dictionaries;
  private readonly limit: SizeLimit;

  constructor({ table, body }: Message, batch: Table, dictionaries: Dictionaries, limit: SizeLimit) {
    this.version = table.getUint(0, 2);
    if (this.version < MetadataVersion.v4)
      throw createUnsupportedError(`Arrow's metadata version V${this.version + 1}`);
    this.length = batch.getUint(0, 8);
    this.vectors = {
      nodes: batch.getUints(1, 8, 2).values(),
      buffers: batch.getUints(2, 8, 2).values(),
      variadicBufferCounts: batch.getUints(4, 8).values(),
    };
    this.body = wrapBytes(body);
    this.codec = batch.has(3) ? getCodec(batch.getTable(3)) : undefined;
    this.batchMetadata = readMetadata(table, 4);
    this.dictionaries = dictionaries;
    this.limit = limit;
  }

  private readNext(vector: keyof BatchReader['vectors']): number {
    const { done, value } = this.vectors[vector].next();
    if (done) throw createCorruptionError(`RecordBatch.${vector} has no more entries, expected one`);
    return value;
  }

  private readBytes(): Uint8Array {
    const bytes = readRange(this.body, this.readNext('buffers'), this.readNext('buffers'), 'an Arrow buffer');
    if (!this.codec || bytes.length === 0) return bytes;
    const prefix = readRange(wrapBytes(bytes), 0, 8, 'the length prefix of a compressed buffer');
    const byteLength = Number(Span.of(prefix).view.getBigInt64(0, true));
    if (byteLength < UNCOMPRESSED)
      throw createCorruptionError(`a buffer has uncompressed length ${byteLength}, expected -1 or more`);
    if (byteLength === UNCOMPRESSED) return bytes.subarray(8);
    return decompressBuffer(this.codec, bytes.subarray(8), byteLength, this.limit);
  }

  private readBuffer({ array, byteWidth }: NumberType): TypedArray {
    let bytes = this.readBytes();
    if (bytes.byteOffset % byteWidth !== 0) {
      this.limit.add(bytes.length);
      bytes = new Uint8Array(bytes);
    }
    return new array(bytes.buffer as ArrayBuffer, bytes.byteOffset, Math.floor(bytes.length / byteWidth));
  }

  /** Reads the buffers that follow the validity bitmap. */
  private readBuffers(type: ArrowType): Partial<ArrowArray> {
    const offsetType = hasLargeOffsets(type.typeId) ? i64 : i32;
    switch (type.typeId) {
      case TypeId.Null:
      case TypeId.Struct:
      case TypeId.FixedSizeList:
      case TypeId.RunEndEncoded:
        return {};
      case TypeId.Utf8:
      case TypeId.LargeUtf8:
      case TypeId.Binary:
      case TypeId.LargeBinary:
        return { offsets: this.readBuffer(offsetType), values: this.readBytes() };
      case TypeId.Utf8View:
      case TypeId.BinaryView: {
        const values = this.readBytes();
        const buffers = [];
        for (let count = this.readNext('variadicBufferCounts'); count > 0; count--) buffers.push(this.readBytes());
        return { values, buffers };
      }
      case TypeId.List:
      case TypeId.LargeList:
      case TypeId.Map:
        return { offsets: this.readBuffer(offsetType) };
      case TypeId.ListView:
      case TypeId.LargeListView:
        return { offsets: this.readBuffer(offsetType), sizes: this.readBuffer(offsetType) };
      case TypeId.Union:
        if (this.version === MetadataVersion.v4) this.readBytes();
        return {
          typeIds: this.readBuffer(i8),
          offsets: type.mode === UnionMode.dense ? this.readBuffer(i32) : undefined,
        };
      case TypeId.Dictionary:
        return {
          values: this.readBuffer(getIntegerType(type.indices as ArrowType)),
          dictionary: this.dictionaries.get(type.id),
        };
      default:
        return { values: this.readBuffer(getElementType(type)) };
    }
  }

  private readArray({ name, type }: ArrowField, parentPath: string): ArrowArray {
    const path = joinPath(parentPath, name ?? '');
    try {
      const [length, nullCount] = [this.readNext('nodes'), this.readNext('nodes')];
      const bitmap = hasValidityBitmap(type) ? this.readBytes() : undefined;
      return createArray(length, {
        ...this.readBuffers(type),
        validity: nullCount > 0 ? bitmap : undefined,
        children: type.children?.map((child) => this.readArray(child, path)),
        batchMetadata: this.batchMetadata,
      });
    } catch (error) {
      throw addFieldPath(error, path);
    }
  }

  readColumn(field: ArrowField): ArrowArray {
    const array = this.readArray(field, '');
    if (array.length === this.length) return array;
    throw addFieldPath(
      createCorruptionError(`a column has ${array.length} rows, expected ${this.length}`),
      field.name ?? '',
    );
  }
}

function getCodec(compression: Table): Codec {
  const [codecId, method] = [compression.getUint(0, 1), compression.getUint(1, 1)];
  if (codecId < CODECS.length && method === 0) return CODECS[codecId];
  throw createUnsupportedError(`Arrow's compression codec ${codecId} with method ${method}`);
}

/** Reads the messages that follow a schema, and holds the current dictionaries. */
export class IpcReader {
  private readonly fields: readonly ArrowField[];
  private readonly dictionaryFields = new Map<bigint | undefined, ArrowField>();
  private readonly dictionaries: Dictionaries = new Map();

  constructor({ fields }: Schema) {
    this.fields = fields;
    for (const field of fields) this.findDictionaries(field);
  }

  private findDictionaries(field: ArrowField): void {
    const { id, dictionary } = field.type;
    for (const child of (dictionary ?? field.type).children ?? []) this.findDictionaries(child);
    if (!dictionary) return;
    const other = this.dictionaryFields.get(id);
    if (other && describeType(other.type) !== describeType(dictionary)) {
      const problem = `dictionary ${id} has type ${describeType(dictionary)}, expected ${describeType(other.type)}`;
      throw addFieldPath(createCorruptionError(problem), field.name ?? '');
    }
    this.dictionaryFields.set(id, { ...field, type: dictionary });
  }

  /** Returns a non-empty record batch as a struct array, and otherwise undefined. Copies count toward `limit`. */
  readMessage(message: Message, limit: SizeLimit): ArrowArray | undefined {
    if (message.type === MessageType.dictionaryBatch) return void this.readDictionary(message, limit);
    if (message.type !== MessageType.recordBatch) {
      throw createCorruptionError(
        `an Arrow IPC message has type ${message.type}, expected a dictionary batch or a record batch`,
      );
    }
    const batch = new BatchReader(message, message.table.getTable(2), this.dictionaries, limit);
    if (batch.length === 0) return undefined;
    return createArray(batch.length, { children: this.fields.map((field) => batch.readColumn(field)) });
  }

  private readDictionary(message: Message, limit: SizeLimit): void {
    const header = message.table.getTable(2);
    const id = header.getBigUint(0);
    const field = this.dictionaryFields.get(id);
    if (!field)
      throw createCorruptionError(
        `a dictionary batch has id ${id}, expected one of [${[...this.dictionaryFields.keys()]}]`,
      );
    const chunks = header.getUint(2, 1) ? this.dictionaries.get(id) : [];
    if (!chunks)
      throw createCorruptionError(`the first batch of dictionary ${id} is a delta, expected a whole dictionary`);
    const batch = new BatchReader(message, header.getTable(1), this.dictionaries, limit);
    if (batch.length > 0) chunks.push(batch.readColumn(field));
    this.dictionaries.set(id, chunks);
  }
}

/** Equal for two types exactly if their arrays have the same layout. */
const describeType = (type: ArrowType): string =>
  JSON.stringify(type, (key, value) =>
    ['id', 'name', 'nullable', 'metadata', 'ordered', 'keysSorted'].includes(key) ? undefined : value,
  );
