// The structs of parquet.thrift, by its field ids, for hyparquet-writer's Thrift encoder. Its own module for them loads
// all of a second version of hyparquet, and gives the bit width of an integer a wrong Thrift type.
import type { CompressionCodec, Encoding, KeyValue, LogicalType, PageType, SchemaElement } from 'hyparquet';
import {
  CompressionCodecs,
  ConvertedTypes,
  Encodings,
  FieldRepetitionTypes,
  PageTypes,
  ParquetTypes,
} from 'hyparquet/src/constants.js';
import type { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol, ThriftStruct } from 'hyparquet-writer/src/thrift.js';
import { computeCrc32, encodeUtf8 } from '#platform';
import { CREATOR, ThriftType } from '../format.ts';
import type { Bound } from './statistics.ts';

/** A number is an i32, and a bigint an i64. A field whose value is undefined is omitted. */
type Value = boolean | number | bigint | Uint8Array | ThriftStruct | Value[] | undefined;

export interface ChunkSummary {
  readonly element: SchemaElement;
  readonly path: readonly string[];
  readonly codec: CompressionCodec;
  readonly encodings: readonly Encoding[];
  readonly metadata: readonly KeyValue[] | undefined;
  /** Of the first page, which is a dictionary page if it is not the first data page. */
  readonly byteOffset: number;
  readonly dataOffset: number;
  readonly byteLength: number;
  readonly uncompressedByteLength: number;
  /** Including nulls. */
  readonly valueCount: number;
  readonly nullCount: number;
  /** The minimum and the maximum, or neither. */
  readonly bounds: readonly Bound[];
}

export interface RowGroupSummary {
  readonly rowCount: number;
  readonly chunks: readonly ChunkSummary[];
}

export interface PageSummary {
  readonly type: PageType;
  readonly valueCount: number;
  readonly encoding: Encoding;
}

/** The field id of each in the union LogicalType. */
// biome-ignore format: one list
const LOGICAL_TYPE_IDS: Partial<Record<LogicalType['type'], number>> = {
  STRING: 1, MAP: 2, LIST: 3, ENUM: 4, DECIMAL: 5, DATE: 6, TIME: 7, TIMESTAMP: 8, INTEGER: 10, NULL: 11, JSON: 12,
  BSON: 13, UUID: 14, FLOAT16: 15,
};
const TIME_UNIT_IDS = { MILLIS: 1, MICROS: 2, NANOS: 3 };
const FORMAT_VERSION = 2;

function getThriftType(value: Value): number {
  if (typeof value === 'number') return ThriftType.i32;
  if (typeof value === 'bigint') return ThriftType.i64;
  if (typeof value === 'boolean') return value ? ThriftType.true : ThriftType.false;
  if (value instanceof ThriftStruct) return ThriftType.struct;
  return Array.isArray(value) ? ThriftType.list : ThriftType.binary;
}

const createStruct = (...fields: [id: number, value: Value][]): ThriftStruct =>
  new ThriftStruct(fields.map(([id, value]) => [id, getThriftType(value), value]));

const createUnion = (id: number, member = createStruct()): ThriftStruct => createStruct([id, member]);

const writeStruct = (output: ByteWriter, struct: ThriftStruct): void =>
  serializeTCompactProtocol(output, struct as never);

const sumValues = <T>(items: readonly T[], getValue: (item: T) => number): bigint =>
  BigInt(items.reduce((total, item) => total + getValue(item), 0));

function encodeTypeParameters(type: LogicalType): ThriftStruct | undefined {
  if (type.type === 'DECIMAL') return createStruct([1, type.scale], [2, type.precision]);
  if ('unit' in type) return createStruct([1, type.isAdjustedToUTC], [2, createUnion(TIME_UNIT_IDS[type.unit])]);
  if (type.type !== 'INTEGER') return undefined;
  return new ThriftStruct([[1, ThriftType.byte, type.bitWidth], ...createStruct([2, type.isSigned]).fields]);
}

// biome-ignore format: the fields in order
const encodeElement = ({ type, repetition_type, converted_type, logical_type, ...element }: SchemaElement): ThriftStruct =>
  createStruct(
    [1, type && ParquetTypes.indexOf(type)], [2, element.type_length],
    [3, repetition_type && FieldRepetitionTypes.indexOf(repetition_type)], [4, encodeUtf8(element.name)],
    [5, element.num_children], [6, converted_type && ConvertedTypes.indexOf(converted_type)],
    [7, element.scale], [8, element.precision], [9, element.field_id],
    [10, logical_type && createUnion(LOGICAL_TYPE_IDS[logical_type.type] as number, encodeTypeParameters(logical_type))],
  );

const encodeKeyValue = ({ key, value = '' }: KeyValue): ThriftStruct =>
  createStruct([1, encodeUtf8(key)], [2, encodeUtf8(value)]);

const encodeStatistics = ({ nullCount, bounds: [min, max] }: ChunkSummary): ThriftStruct =>
  createStruct([3, BigInt(nullCount)], [5, max?.bytes], [6, min?.bytes], [7, max?.isExact], [8, min?.isExact]);

function encodeChunk(chunk: ChunkSummary): ThriftStruct {
  const { element, byteOffset, dataOffset } = chunk;
  // biome-ignore format: the fields in order
  const metadata = createStruct(
    [1, element.type && ParquetTypes.indexOf(element.type)], [2, chunk.encodings.map((name) => Encodings.indexOf(name))],
    [3, chunk.path.map(encodeUtf8)], [4, CompressionCodecs.indexOf(chunk.codec)], [5, BigInt(chunk.valueCount)],
    [6, BigInt(chunk.uncompressedByteLength)], [7, BigInt(chunk.byteLength)], [8, chunk.metadata?.map(encodeKeyValue)],
    [9, BigInt(dataOffset)], [11, byteOffset < dataOffset ? BigInt(byteOffset) : undefined], [12, encodeStatistics(chunk)],
  );
  return createStruct([2, 0n], [3, metadata]);
}

// biome-ignore format: the fields in order
const encodeRowGroup = ({ rowCount, chunks }: RowGroupSummary): ThriftStruct =>
  createStruct(
    [1, chunks.map(encodeChunk)], [2, sumValues(chunks, (chunk) => chunk.uncompressedByteLength)], [3, BigInt(rowCount)],
    [5, chunks[0] && BigInt(chunks[0].byteOffset)], [6, sumValues(chunks, (chunk) => chunk.byteLength)],
  );

/** Each leaf is declared to have the order of its type, without which readers ignore its bounds. */
export function writeFileMetadata(
  output: ByteWriter,
  elements: readonly SchemaElement[],
  rowGroups: readonly RowGroupSummary[],
  metadata: readonly KeyValue[],
): void {
  // biome-ignore format: the fields in order
  writeStruct(output, createStruct(
    [1, FORMAT_VERSION], [2, elements.map(encodeElement)], [3, sumValues(rowGroups, ({ rowCount }) => rowCount)],
    [4, rowGroups.map(encodeRowGroup)], [5, metadata.map(encodeKeyValue)], [6, encodeUtf8(CREATOR)],
    [7, elements.filter(({ type }) => type).map(() => createUnion(1))],
  ));
}

export function writePageHeader(
  output: ByteWriter,
  page: PageSummary,
  byteLength: number,
  compressed: Uint8Array,
): void {
  const isDictionary = page.type === 'DICTIONARY_PAGE';
  const levelEncoding = isDictionary ? undefined : Encodings.indexOf('RLE');
  const details = createStruct(
    [1, page.valueCount],
    [2, Encodings.indexOf(page.encoding)],
    [3, levelEncoding],
    [4, levelEncoding],
  );
  // biome-ignore format: the fields in order
  writeStruct(output, createStruct(
    [1, PageTypes.indexOf(page.type)], [2, byteLength], [3, compressed.length], [4, computeCrc32(compressed) | 0],
    [isDictionary ? 7 : 5, details],
  ));
}
