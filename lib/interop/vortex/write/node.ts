import { allocateSpan } from '../../../addon/allocate.ts';
import type { Span } from '../../../addon/span.ts';
import type { EncodedArray } from '../../../arrays/array.ts';
import { type NumberType, numberTypes } from '../../../types/numbers.ts';
import { PTYPES } from '../format/dtype.ts';
import { encodeMessage } from '../format/protobuf.ts';

/** A Vortex array that is ready to be written. Its buffers outlive scratch memory, and are aligned to their byte width. */
export interface ExportNode {
  readonly id: string;
  readonly metadata: readonly number[];
  readonly buffers: readonly Span[];
  readonly children: readonly ExportNode[];
  /** That of the buffers, if it is not their byte width. */
  readonly alignment?: number;
}

export type OptionalNode = ExportNode | undefined;

/** Omits the children that are undefined. */
export function createNode(id: string, metadata: number[], buffers: Span[], ...children: OptionalNode[]): ExportNode {
  return { id, metadata, buffers, children: children.filter((child) => child !== undefined) };
}

export function createBuffer(bytes: readonly number[]): Span {
  const buffer = allocateSpan(1, bytes.length);
  (buffer.array as Uint8Array).set(bytes, buffer.byteOffset);
  return buffer;
}

export const createConstantNode = (scalar: readonly number[]): ExportNode =>
  createNode('vortex.constant', [], [createBuffer(scalar)]);

export const createDictionaryNode = (entryCount: number, codeType: NumberType, ...children: ExportNode[]): ExportNode =>
  createNode('vortex.dict', encodeMessage(entryCount, getPTypeCode(codeType), 0), [], ...children);

export const getPTypeCode = (ptype: NumberType): number => PTYPES.indexOf(ptype);

export const U32_CODE = getPTypeCode(numberTypes.u32);

/** An entry takes the array class of its encoding, and returns undefined if Vortex cannot hold that array as it is. */
export type ExportTable<Args extends unknown[]> = Record<string, (array: never, ...args: Args) => OptionalNode>;

export const exportByEncoding = <Args extends unknown[]>(
  table: ExportTable<Args>,
  array: EncodedArray,
  ...args: Args
) => array.encoding && table[array.encoding.id]?.(array as never, ...args);
