import { getTakenByteLength, getValueBytes } from '../../arrays/binary.ts';
import type { BinaryArray } from '../../arrays/canonical.ts';
import { TextDictionaryArray, textDictionary } from '../../encodings/text/dictionary.ts';
import type { TextArray } from '../../encodings/text/text-array.ts';
import { NumericKind } from '../../types/numbers.ts';
import { type LogicalScheme, SchemeExclusions } from '../compressor.ts';
import { findDistinctValues, mayHaveDuplicates } from './distinct.ts';
import { textStreamsScheme } from './streams.ts';

/** If a smaller fraction of the bytes are duplicates, a dictionary slows reading more than it saves. */
const MIN_DUPLICATE_FRACTION = 0.2;

/** With fewer rows for each entry, the rows are also compressed without a dictionary, and the sizes are compared. */
const MIN_ROWS_PER_ENTRY = 8;
/** About the least that a compressed entry takes. */
const MIN_ENTRY_BYTES = 1.5;
/** A dictionary decodes and filters faster, so it is kept unless it is larger by this factor. */
const RIVAL_PENALTY = 1.15;

/** About what a row of this length costs without a dictionary. Longer rows compress better. */
const estimateRowCost = (length: number): number => 0.25 + Math.min(0.6 * length, 3 + 0.15 * length);

/** For whole strings or binaries that recur. */
export const textDictionaryScheme: LogicalScheme<BinaryArray> = {
  name: 'textdictionary',
  encodings: [textDictionary],
  kinds: ['string', 'binary'],
  excludedBy: SchemeExclusions.noDictionary,
  compress(canonical, type, compressor) {
    const distinct = mayHaveDuplicates(canonical) ? findDistinctValues(canonical) : undefined;
    if (!distinct || distinct.firstRows.length === canonical.length) return undefined;
    const byteLength = getValueBytes(canonical).length;
    const duplicateBytes = byteLength - getTakenByteLength(canonical, distinct.firstRows);
    if (duplicateBytes <= byteLength * MIN_DUPLICATE_FRACTION) return undefined;
    const duplicateCount = canonical.length - distinct.firstRows.length;
    const { noDictionary, noDivisor } = SchemeExclusions;
    const codes = compressor.compressPhysical(distinct.codes, NumericKind.unsigned, noDictionary | noDivisor);
    if (codes.byteLength >= duplicateCount * estimateRowCost(duplicateBytes / duplicateCount)) return undefined;
    const hasRival =
      compressor.level.name !== 'fast' && distinct.firstRows.length * MIN_ROWS_PER_ENTRY > canonical.length;
    const rival = hasRival ? textStreamsScheme.compress(canonical, type, compressor) : undefined;
    if (rival && rival.array.byteLength <= codes.byteLength + MIN_ENTRY_BYTES * distinct.firstRows.length) return rival;
    const { array, min, max } = compressor.compress(
      canonical.take({ indices: distinct.firstRows }),
      type,
      noDictionary,
    );
    const dictionary = new TextDictionaryArray(array as TextArray, codes);
    return rival && RIVAL_PENALTY * rival.array.byteLength < dictionary.byteLength
      ? rival
      : { array: dictionary, nullCount: 0, min, max };
  },
};
