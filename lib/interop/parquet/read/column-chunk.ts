// Decodes the levels and the values of the pages of one leaf.
import type { ColumnMetaData, SchemaElement } from 'hyparquet';
import { withScratch } from '../../../addon/scratch.ts';
import { Span } from '../../../addon/span.ts';
import { findMinMax } from '../../../arrays/min-max.ts';
import { createCorruptionError, createUnsupportedError } from '../../../types/errors.ts';
import type { SizeLimit } from '../../../types/max-bytes.ts';
import { NumericKind, numberTypes } from '../../../types/numbers.ts';
import { allocateArray } from './allocate.ts';
import { getCodec } from './codecs.ts';
import { decodeHybrid } from './hybrid.ts';
import { type Levels, type Page, readPages } from './pages.ts';
import { decodeValues, type PhysicalType, type Values } from './values.ts';

/** A leaf of the schema, which has one column chunk in each row group. */
export interface Leaf {
  /** Among the column chunks of a row group. */
  readonly index: number;
  readonly path: string;
  readonly element: SchemaElement;
  readonly physicalType: PhysicalType;
  readonly maxLevels: Levels;
}

export interface StoredChunk {
  readonly metadata: ColumnMetaData;
  readonly bytes: Uint8Array;
}

/** The non-null values `[start, end)` of a column chunk. A dictionary is expanded only as its rows are read. */
export interface ValueRun {
  readonly start: number;
  end: number;
  readonly entries: Values;
  /** Covers the whole column chunk. Undefined if the entries are the values. */
  readonly indices: Span | undefined;
}

export interface ColumnChunk {
  readonly keyValueMetadata: ColumnMetaData['key_value_metadata'];
  /** Each of these two is empty if the leaf's maximum level is 0. */
  readonly definitionLevels: Uint16Array;
  readonly repetitionLevels: Uint16Array;
  /** The number of non-null values. */
  readonly valueCount: number;
  readonly runs: readonly ValueRun[];
}

const MAX_VALUE_COUNT = 2 ** 30;

/** Of at least one unsigned integer. */
const findRange = (values: Span): [min: number, max: number] =>
  withScratch(() => {
    const bounds = findMinMax(values, NumericKind.unsigned);
    return [bounds.get(0) >>> 0, bounds.get(1) >>> 0];
  });

/** Decodes levels `[start, end)`, and returns how many equal `maxLevel`. */
function decodeLevels(bytes: Uint8Array, maxLevel: number, output: Uint16Array, start: number, end: number): number {
  if (maxLevel === 0 || start === end) return end - start;
  const levels = output.subarray(start, end);
  decodeHybrid(bytes, 32 - Math.clz32(maxLevel), levels);
  const [min, max] = findRange(Span.of(levels));
  if (max > maxLevel) throw createCorruptionError(`a level is ${max}, expected at most ${maxLevel}`);
  if (min === maxLevel) return levels.length;
  let count = 0;
  for (let i = 0; i < levels.length; i++) count += +(levels[i] === maxLevel);
  return count;
}

interface Dictionary {
  readonly entries: Values;
  /** Has capacity for every value of the column chunk. */
  readonly indices: Int32Array;
}

/** Extends the last of `runs` if that also uses the dictionary. */
function addIndices({ values }: Page, count: number, dictionary: Dictionary | undefined, runs: ValueRun[]): void {
  if (!dictionary)
    throw createCorruptionError('a dictionary-encoded column chunk has no dictionary page, expected one');
  const { entries, indices } = dictionary;
  const lastRun = runs.at(-1);
  const start = lastRun?.end ?? 0;
  const output = indices.subarray(start, start + count);
  decodeHybrid(values.subarray(1), values[0] ?? 1, output);
  const [, max] = findRange(Span.of(output));
  if (max >= entries.length)
    throw createCorruptionError(`a dictionary index is ${max}, expected less than ${entries.length}`);
  if (lastRun?.indices) lastRun.end += count;
  else runs.push({ start, end: start + count, entries, indices: Span.of(indices) });
}

function getLevelCount(metadata: ColumnMetaData, { name }: PhysicalType): number {
  if (metadata.type !== name) throw createCorruptionError(`a column chunk has type ${metadata.type}, expected ${name}`);
  const length = Number(metadata.num_values);
  if (!(Number.isInteger(length) && length > 0))
    throw createCorruptionError(`a column chunk has ${length} values, expected 1 or more`);
  if (length > MAX_VALUE_COUNT) throw createUnsupportedError(`a column chunk of more than ${MAX_VALUE_COUNT} values`);
  return length;
}

export function readColumnChunk({ metadata, bytes }: StoredChunk, leaf: Leaf, limit: SizeLimit): ColumnChunk {
  const { physicalType, maxLevels } = leaf;
  const length = getLevelCount(metadata, physicalType);
  const definitionLevels = allocateArray(numberTypes.u16, maxLevels.definition > 0 ? length : 0, limit);
  const repetitionLevels = allocateArray(numberTypes.u16, maxLevels.repetition > 0 ? length : 0, limit);
  const decodePage = ({ values, encoding }: Page, count: number): Values =>
    decodeValues(values, count, encoding, physicalType, limit);
  const runs: ValueRun[] = [];
  let dictionary: Dictionary | undefined;
  let [levelCount, valueCount] = [0, 0];
  for (const page of readPages(bytes, getCodec(metadata.codec), maxLevels, limit)) {
    if (page.isDictionary) {
      if (dictionary || levelCount > 0)
        throw createCorruptionError('a dictionary page follows another page, expected it to be first');
      dictionary = { entries: decodePage(page, page.count), indices: allocateArray(numberTypes.i32, length, limit) };
      continue;
    }
    const start = levelCount;
    levelCount += page.count;
    if (levelCount > length) break;
    decodeLevels(page.repetitionLevels, maxLevels.repetition, repetitionLevels, start, levelCount);
    const count = decodeLevels(page.definitionLevels, maxLevels.definition, definitionLevels, start, levelCount);
    const usesDictionary = page.encoding === 'RLE_DICTIONARY' || page.encoding === 'PLAIN_DICTIONARY';
    if (count > 0 && usesDictionary) addIndices(page, count, dictionary, runs);
    else if (count > 0)
      runs.push({ start: valueCount, end: valueCount + count, entries: decodePage(page, count), indices: undefined });
    valueCount += count;
    if (levelCount === length) break;
  }
  if (levelCount !== length)
    throw createCorruptionError(`the pages of a column chunk have ${levelCount} values, expected ${length}`);
  if (repetitionLevels[0] > 0)
    throw createCorruptionError(`the first repetition level is ${repetitionLevels[0]}, expected 0`);
  return { keyValueMetadata: metadata.key_value_metadata, definitionLevels, repetitionLevels, valueCount, runs };
}
