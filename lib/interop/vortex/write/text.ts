// Vortex stores offsets where lanepack stores lengths, so those are recompressed. Bytes and codes are borrowed.
import { isUtf8 } from '#platform';
import { withScratch } from '../../../addon/scratch.ts';
import { NO_BYTES } from '../../../addon/span.ts';
import { getValueBytes, getValueLengths } from '../../../arrays/binary.ts';
import type { BinaryArray } from '../../../arrays/canonical.ts';
import { copyArray } from '../../../encodings/copy.ts';
import { type TextDictionaryArray, textDictionary } from '../../../encodings/text/dictionary.ts';
import { type FsstArray, fsst } from '../../../encodings/text/fsst.ts';
import type { TextArray } from '../../../encodings/text/text-array.ts';
import { type VarBinArray, varbin } from '../../../encodings/text/varbin.ts';
import { SchemeExclusions } from '../../../schemes/compressor.ts';
import { NumericKind, numberTypes, viewAsBytes } from '../../../types/numbers.ts';
import type { Type } from '../../../types/type.ts';
import { encodeMessage } from '../format/protobuf.ts';
import { encodeInteger } from '../format/scalar.ts';
import {
  createConstantNode,
  createDictionaryNode,
  createNode,
  type ExportNode,
  type ExportTable,
  exportByEncoding,
  U32_CODE,
} from './node.ts';
import type { PhysicalExporter } from './physical.ts';

const { u32 } = numberTypes;

function decodeAndValidate(array: TextArray): BinaryArray {
  const canonical = array.decode(0, array.length);
  if (!array.isString || isUtf8(viewAsBytes(getValueBytes(canonical)))) return canonical;
  throw new RangeError('Vortex cannot hold a string with a lone surrogate');
}

const TEXT_EXPORTERS: ExportTable<[physical: PhysicalExporter]> = {
  [textDictionary.id]: ({ codes, entries }: TextDictionaryArray, physical) =>
    createDictionaryNode(entries.length, u32, physical.exportArray(codes, u32), exportText(entries, physical)),

  [varbin.id](array: VarBinArray, physical) {
    const offsets = physical.compressOffsets(decodeAndValidate(array).offsets);
    return createNode('vortex.varbin', encodeMessage(U32_CODE), [array.data], offsets);
  },

  [fsst.id](array: FsstArray, physical) {
    const { table, symbolLengths, codes } = array;
    if (codes.encoding !== varbin) return undefined;
    const buffers = [table.reinterpret(8, symbolLengths.length), symbolLengths, (codes as VarBinArray).data];
    const lengths = physical.compressValues(getValueLengths(decodeAndValidate(array)), u32, SchemeExclusions.noTrend);
    const offsets = physical.compressOffsets(codes.decode(0, codes.length).offsets);
    return createNode('vortex.fsst', encodeMessage(U32_CODE, U32_CODE), buffers, lengths, offsets);
  },
};

export function exportText(array: TextArray, physical: PhysicalExporter): ExportNode {
  const recompress = (): ExportNode => compressText(array.decode(0, array.length), array.type, physical);
  return withScratch(() => exportByEncoding(TEXT_EXPORTERS, array, physical) ?? recompress());
}

/** The result does not borrow `canonical`. */
export function compressText(canonical: BinaryArray, type: Type, physical: PhysicalExporter): ExportNode {
  if (canonical.length === 0)
    return createNode('vortex.varbin', [], [NO_BYTES], createConstantNode(encodeInteger(0n, NumericKind.unsigned)));
  const array = withScratch(() => copyArray(physical.compressor.compress(canonical, type).array, type));
  return exportText(array as TextArray, physical);
}
