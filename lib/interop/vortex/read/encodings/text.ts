import { Span } from '../../../../addon/span.ts';
import { SYMBOL_TABLE_BYTES } from '../../../../addon/text-kernels.ts';
import { PrimitiveArray } from '../../../../arrays/physical-array.ts';
import { FsstArray, MAX_SYMBOLS, SYMBOL_LENGTHS_OFFSET } from '../../../../encodings/text/fsst.ts';
import type { TextArray } from '../../../../encodings/text/text-array.ts';
import { VarBinArray } from '../../../../encodings/text/varbin.ts';
import { createCorruptionError } from '../../../../types/errors.ts';
import { viewAsBytes } from '../../../../types/numbers.ts';
import { t } from '../../../../types/type.ts';
import { VIEW_BYTES } from '../../../text-views.ts';
import { type DType, getValueKind } from '../../format/dtype.ts';
import { type ArrayNode, type ArrayParser, readIntegerType } from '../array-node.ts';
import type { Validity } from '../bitmap.ts';
import { ImportedArray } from '../imported-array.ts';
import { OnPairArray } from '../onpair.ts';
import { createVarBin, importFixedSizeBinaries, TextValues } from '../text-values.ts';
import { VarBinViewArray } from '../varbin-view.ts';

const BINARY_DTYPE: DType = { type: t.binary, children: [] };

const isText = (dtype: DType): boolean =>
  ['string', 'binary'].includes(getValueKind(dtype)) && dtype.size === undefined;

type TextParser = (node: ArrayNode, isString: boolean, length: number, validity: Validity) => TextArray;

/** The validity child is the last, at `validityIndex`. */
const createTextParser =
  (validityIndex: number, parse: TextParser): ArrayParser =>
  (node, dtype, length) => {
    if (!isText(dtype)) return undefined;
    const validity = node.parseValidity(validityIndex, length);
    return new ImportedArray(new TextValues(parse(node, getValueKind(dtype) === 'string', length, validity)), validity);
  };

function readSymbolTable(node: ArrayNode): Span {
  const lengths = node.getBuffer(1);
  if (lengths.length > MAX_SYMBOLS)
    throw createCorruptionError(`FSST symbol count is ${lengths.length}, expected at most ${MAX_SYMBOLS}`);
  const table = new Uint8Array(SYMBOL_TABLE_BYTES);
  table.set(viewAsBytes(node.getBuffer(0, 8, lengths.length)));
  table.set(viewAsBytes(lengths), SYMBOL_LENGTHS_OFFSET);
  const maxLength = Math.max(...table.subarray(SYMBOL_LENGTHS_OFFSET));
  if (maxLength > 8) throw createCorruptionError(`an FSST symbol length is ${maxLength}, expected at most 8`);
  return Span.of(table);
}

const parseFsst = createTextParser(2, (node, isString, length) => {
  const codes = createVarBin(node.parseIndices(1, 2, length + 1), node.getBuffer(2), false);
  return new FsstArray(readSymbolTable(node), codes, isString);
});

/** In the legacy layout the codes are a child, which also holds the validity. */
const parseLegacyFsst: ArrayParser = (node, dtype, length) => {
  const { values, validity } = node.parseChild(0, BINARY_DTYPE, length);
  const codes = values.toLogical(BINARY_DTYPE);
  if (!(codes instanceof VarBinArray) || !isText(dtype)) return undefined;
  const array = new FsstArray(readSymbolTable(node), codes, getValueKind(dtype) === 'string');
  return new ImportedArray(new TextValues(array), validity);
};

export const TEXT_PARSERS: Record<string, ArrayParser> = {
  'vortex.varbin': createTextParser(1, (node, isString, length) =>
    createVarBin(node.parseIndices(0, 1, length + 1), node.getBuffer(0), isString),
  ),

  'vortex.varbinview': createTextParser(0, (node, isString, length, validity) => {
    const views = node.getBuffer(node.buffers.length - 1, 1, length * VIEW_BYTES);
    return new VarBinViewArray(views, node.buffers.slice(0, -1), validity, isString);
  }),

  'vortex.fixed_size_binary'(node, dtype, length) {
    const { size } = dtype;
    if (size === undefined || getValueKind(dtype) !== 'binary') return undefined;
    const bytes = new PrimitiveArray(node.getBuffer(0, 1, length * size));
    return new ImportedArray(importFixedSizeBinaries(bytes, size, length), node.parseValidity(0, length));
  },

  'vortex.fsst': (node, dtype, length) =>
    (node.buffers.length === 2 ? parseLegacyFsst : parseFsst)(node, dtype, length),

  'vortex.onpair': createTextParser(4, (node, isString, length) => {
    const tokens = createVarBin(node.parseIndices(0, 5, node.readTableSize(3, 1) + 1), node.getBuffer(0), false);
    const codeCount = node.metadata.getNumber(4);
    const codes = node.parseNumbers(1, readIntegerType(node.metadata, 6), codeCount).physical;
    return new OnPairArray(tokens, codes, codeCount, node.parseIndices(2, 7, length + 1), isString);
  }),
};
