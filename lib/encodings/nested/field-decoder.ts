import type { Allocator } from '../../addon/span.ts';
import { CodegenCache } from '../../types/codegen-cache.ts';
import { createDictionaryCodeError } from '../../types/errors.ts';
import { numberTypes } from '../../types/numbers.ts';
import { BATCH_ROWS, type BatchDecoder, GrowableBuffer } from '../batch-decoder.ts';
import type { LogicalArray } from '../logical-array.ts';
import { TextDictionaryArray } from '../text/dictionary.ts';

/** With fewer rows for each entry, creating all entries could cost more than a short read saves. */
const MIN_ROWS_PER_ENTRY = 16;

const stringsByDictionary = new WeakMap<TextDictionaryArray, unknown[]>();

function getEntryStrings(dictionary: TextDictionaryArray): unknown[] {
  const cached = stringsByDictionary.get(dictionary);
  if (cached) return cached;
  const strings = new Array(dictionary.entries.length);
  dictionary.entries.readValues(0, strings.length, strings, 0);
  stringsByDictionary.set(dictionary, strings);
  return strings;
}

function checkCodes(codes: Uint32Array, rowCount: number, entryCount: number): void {
  for (let row = 0; row < rowCount; row++)
    if (codes[row] >= entryCount) throw createDictionaryCodeError(codes[row], entryCount);
}

const getters = new CodegenCache(
  (strings: readonly unknown[], codes: GrowableBuffer<Uint32Array>) => (index: number) => strings[codes.array[index]],
);

/** Loads only the codes. A row copies its string anyway, so an Array of the batch's strings would be a second copy. */
function createDictionaryDecoder(dictionary: TextDictionaryArray, allocate: Allocator): BatchDecoder {
  const array = getEntryStrings(dictionary);
  const codes = new GrowableBuffer(numberTypes.u32, allocate);
  return {
    array,
    codes,
    get: getters.getFunction(dictionary.type, dictionary.length)(array, codes),
    load(start, end) {
      dictionary.codes.read(start, end, codes.reserve(end - start), 0);
      checkCodes(codes.array, end - start, array.length);
    },
  };
}

/** The decoder for a field of a struct or a tuple. */
export function createFieldDecoder(field: LogicalArray, allocate: Allocator): BatchDecoder {
  const hasFewEntries =
    field instanceof TextDictionaryArray &&
    field.isString &&
    field.length >= Math.max(BATCH_ROWS, MIN_ROWS_PER_ENTRY * field.entries.length);
  return hasFewEntries ? createDictionaryDecoder(field, allocate) : field.createDecoder(allocate);
}
