// Converts physical arrays to Vortex arrays.

import { withScratch } from '../../../addon/scratch.ts';
import type { Span } from '../../../addon/span.ts';
import type { Encoding } from '../../../arrays/array.ts';
import { decodeValues, type PhysicalArray, PrimitiveArray, raw } from '../../../arrays/physical-array.ts';
import { type AlpArray, alp } from '../../../encodings/alp.ts';
import { type AlpRdArray, alpRd } from '../../../encodings/alp-rd.ts';
import { type BitPackedArray, bitPacked, bitPackedV2 } from '../../../encodings/bit-packed.ts';
import type { CachedChild } from '../../../encodings/cached-child.ts';
import { type ConstantArray, constant } from '../../../encodings/constant.ts';
import { copyPhysicalArray } from '../../../encodings/copy.ts';
import { type DictionaryArray, dictionary } from '../../../encodings/dictionary.ts';
import {
  type FrameOfReferenceArray,
  frameOfReference,
  frameOfReferenceV2,
} from '../../../encodings/frame-of-reference.ts';
import type { Patches } from '../../../encodings/patches.ts';
import { type RunEndArray, runEnd } from '../../../encodings/run-end.ts';
import { type SequenceArray, sequence } from '../../../encodings/sequence.ts';
import { type SparseArray, sparse } from '../../../encodings/sparse.ts';
import { type Compressor, SchemeExclusions } from '../../../schemes/compressor.ts';
import { editions } from '../../../schemes/editions.ts';
import { FloatBitsScheme } from '../../../schemes/float-bits.ts';
import { createCompressor, defaultSchemes } from '../../../schemes/registry.ts';
import type { Scheme } from '../../../schemes/scheme.ts';
import { SequenceScheme } from '../../../schemes/sequence.ts';
import { getEncodedKind, type NumberType, NumericKind, numberTypes } from '../../../types/numbers.ts';
import { getIntegerType } from '../format/dtype.ts';
import { encodeMessage, pushVarint } from '../format/protobuf.ts';
import { encodeInteger, encodeNumber, findMaxInteger, readInteger, wrapInteger } from '../format/scalar.ts';
import {
  createBuffer,
  createConstantNode,
  createDictionaryNode,
  createNode,
  type ExportNode,
  type ExportTable,
  exportByEncoding,
  getPTypeCode,
  type OptionalNode,
  U32_CODE,
} from './node.ts';

const { u16, u32 } = numberTypes;

type ExportChild = (child: PhysicalArray, ptype: NumberType) => ExportNode;

type PhysicalExportTable = ExportTable<[ptype: NumberType, exportChild: ExportChild]>;

const encodePatches = (patches: Patches | undefined): number[] | undefined =>
  patches && encodeMessage(patches.count, undefined, U32_CODE);

const exportPatches = (patches: Patches | undefined, ptype: NumberType, exportChild: ExportChild): ExportNode[] =>
  patches ? [exportChild(patches.rowIndices.array, u32), exportChild(patches.values.array, ptype)] : [];

/** A patch may wrap around to a value below its reference. Vortex decodes such a value, but its filters miss it. */
function mayOverflow({ references, bitPacked }: FrameOfReferenceArray, { byteWidth, numericKind }: NumberType) {
  if (!bitPacked?.patches) return false;
  const maxReference = findMaxInteger(references.getCached(), numericKind);
  const max = maxReference + findMaxInteger(bitPacked.patches.values.getCached(), NumericKind.unsigned);
  return wrapInteger(max, byteWidth, numericKind) !== max;
}

function exportFoR(array: FrameOfReferenceArray, ptype: NumberType, exportChild: ExportChild): OptionalNode {
  if (mayOverflow(array, ptype)) return undefined;
  const { references, perBlock } = array;
  const differences = exportChild(array.differences, ptype);
  if (perBlock) return createNode('fastlanes.for.v2', [], [], differences, exportChild(references.array, ptype));
  return createNode('fastlanes.for', encodeNumber(references.getCached(), ptype), [], differences);
}

const COMMON_EXPORTERS: PhysicalExportTable = {
  [raw.id]: ({ values }: PrimitiveArray) => createNode('vortex.primitive', [], [values]),

  [constant.id]: ({ value }: ConstantArray, ptype) => createConstantNode(encodeNumber(value, ptype)),

  [dictionary.id]({ entries: { array: entries }, codes }: DictionaryArray, ptype, exportChild) {
    const codeType = getIntegerType(NumericKind.unsigned, codes.byteWidth);
    return createDictionaryNode(entries.length, codeType, exportChild(codes, codeType), exportChild(entries, ptype));
  },

  [runEnd.id]({ ends, values }: RunEndArray, ptype, exportChild) {
    const children = [exportChild(ends.array, u32), exportChild(values.array, ptype)];
    return createNode('vortex.runend', encodeMessage(U32_CODE, ends.array.length), [], ...children);
  },

  [sparse.id]({ fill, patches }: SparseArray, ptype, exportChild) {
    if (!patches) return exportChild(fill, ptype);
    const metadata = encodeMessage(encodePatches(patches));
    const scalar = createBuffer(encodeNumber(fill.value, ptype));
    return createNode('vortex.sparse', metadata, [scalar], ...exportPatches(patches, ptype, exportChild));
  },
};

const INTEGER_EXPORTERS: PhysicalExportTable = {
  ...COMMON_EXPORTERS,

  /** A lanepack sequence may wrap around, and a Vortex sequence may not. */
  [sequence.id]({ terms, length }: SequenceArray, { byteWidth, numericKind }) {
    const base = readInteger(terms, numericKind);
    const step = readInteger(terms.slice(1, 2), NumericKind.signed);
    // Older readers compute this product in the array's own type.
    const product = step * BigInt(length - 1);
    if ([product, base + product].some((value) => wrapInteger(value, byteWidth, numericKind) !== value))
      return undefined;
    const metadata = encodeMessage(encodeInteger(base, numericKind), encodeInteger(step, numericKind));
    return createNode('vortex.sequence', metadata, []);
  },

  [bitPacked.id]({ packed, bitWidth, patches }: BitPackedArray, ptype, exportChild) {
    const metadata = encodeMessage(bitWidth, undefined, encodePatches(patches));
    return createNode('fastlanes.bitpacked', metadata, [packed], ...exportPatches(patches, ptype, exportChild));
  },

  [frameOfReference.id]: (array: FrameOfReferenceArray, ptype, exportChild) =>
    array.bitPacked?.blockOffsets ? undefined : exportFoR(array, ptype, exportChild),
};

const V2_INTEGER_EXPORTERS: PhysicalExportTable = {
  ...INTEGER_EXPORTERS,
  [frameOfReference.id]: exportFoR,
  [frameOfReferenceV2.id]: exportFoR,

  [bitPackedV2.id]({ packed, blockOffsets, patches }: BitPackedArray, ptype, exportChild) {
    const metadata = encodeMessage(undefined, U32_CODE, encodePatches(patches));
    const offsets = exportChild((blockOffsets as CachedChild).array, u32);
    const patchNodes = exportPatches(patches, ptype, exportChild);
    return createNode('fastlanes.bitpacked.v2', metadata, [packed], offsets, ...patchNodes);
  },
};

const FLOAT_EXPORTERS: PhysicalExportTable = {
  ...COMMON_EXPORTERS,

  [alp.id]({ byteWidth, e, f, integers, patches }: AlpArray, ptype, exportChild) {
    const metadata = encodeMessage(e, f, encodePatches(patches));
    const child = exportChild(integers, getIntegerType(NumericKind.signed, byteWidth));
    return createNode('vortex.alp', metadata, [], child, ...exportPatches(patches, ptype, exportChild));
  },

  [alpRd.id]({ byteWidth, rightWidth, left, right, patches }: AlpRdArray, _, exportChild) {
    const leftParts = left.entries.getCached();
    const varints: number[] = [];
    for (let i = 0; i < leftParts.length; i++) pushVarint(varints, leftParts.get(i));
    const metadata = encodeMessage(rightWidth, leftParts.length, varints, getPTypeCode(u16), encodePatches(patches));
    const children = [
      exportChild(left.codes, u16),
      exportChild(right, getIntegerType(NumericKind.unsigned, byteWidth)),
    ];
    return createNode('vortex.alprd', metadata, [], ...children, ...exportPatches(patches, u16, exportChild));
  },
};

/** The core edition plus `extraEncodings`. Vortex cannot store the bits of floats in an integer encoding. */
function createExportCompressor(extraEncodings: readonly Encoding[], excludedScheme?: Scheme): Compressor {
  const schemes = defaultSchemes.filter((scheme) => scheme !== FloatBitsScheme && scheme !== excludedScheme);
  return createCompressor(new Set([...editions.core, ...extraEncodings.map(({ id }) => id)]), schemes);
}

/** An array that Vortex cannot hold is recompressed, with its children. */
export class PhysicalExporter {
  readonly compressor: Compressor;
  private readonly integerExporters: PhysicalExportTable;
  /** By the id of a rejected array, which the default compressor could produce again. */
  private readonly fallbackCompressors = new Map([[sequence.id, createExportCompressor([], SequenceScheme)]]);

  /** `v2` allows a reference and a bit width for each block. */
  constructor(v2: boolean) {
    this.compressor = createExportCompressor(v2 ? [frameOfReferenceV2, bitPackedV2] : []);
    this.integerExporters = v2 ? V2_INTEGER_EXPORTERS : INTEGER_EXPORTERS;
    if (!v2) return;
    const singleReference = createExportCompressor([bitPackedV2]);
    this.fallbackCompressors.set(frameOfReference.id, singleReference).set(frameOfReferenceV2.id, singleReference);
  }

  /** The result borrows the buffers of `array`. */
  readonly exportArray = (array: PhysicalArray, ptype: NumberType): ExportNode => {
    const exporters = ptype.numericKind === NumericKind.float ? FLOAT_EXPORTERS : this.integerExporters;
    return exportByEncoding(exporters, array, ptype, this.exportArray) ?? this.recompress(array, ptype);
  };

  private recompress(array: PhysicalArray, ptype: NumberType): ExportNode {
    const compressor = array.encoding && this.fallbackCompressors.get(array.encoding.id);
    return withScratch(() => this.compressValues(decodeValues(array, 0, array.length), ptype, undefined, compressor));
  }

  /** The result does not borrow `values`. */
  compressValues(values: Span, ptype: NumberType, exclusions?: number, compressor = this.compressor): ExportNode {
    if (values.length === 0) return createNode('vortex.primitive', [], [values]);
    const array = withScratch(() => {
      const compressed = compressor.compressPhysical(values, getEncodedKind(ptype), exclusions);
      // The schemes treat an f16 as an integer, and Vortex does not.
      const isSupported = ptype !== numberTypes.f16 || (compressed.encoding?.id ?? '') in COMMON_EXPORTERS;
      return copyPhysicalArray(isSupported ? compressed : new PrimitiveArray(values));
    });
    return this.exportArray(array, ptype);
  }

  compressOffsets(offsets: Span): ExportNode {
    return this.compressValues(offsets, numberTypes.u32, SchemeExclusions.noDictionary);
  }
}
