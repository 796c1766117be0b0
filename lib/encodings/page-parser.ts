import type { ByteWidth, Span } from '../addon/span.ts';
import {
  MAX_PHYSICAL_DEPTH,
  type PhysicalArray,
  type PhysicalEncoding,
  type PhysicalFieldReader,
  raw,
} from '../arrays/physical-array.ts';
// biome-ignore lint/style/noRestrictedImports: a page is parsed when it is read, and this module imports no encoding
import { ByteReader } from '../serde/byte-reader.ts';
import { createCorruptionError } from '../types/errors.ts';
import { alp, alpNarrow } from './alp.ts';
import { alpRd } from './alp-rd.ts';
import { bitPacked, bitPackedV2 } from './bit-packed.ts';
import { constant } from './constant.ts';
import { delta } from './delta.ts';
import { dictionary } from './dictionary.ts';
import { floatMultiples } from './float-multiples.ts';
import { frameOfReference, frameOfReferenceV2 } from './frame-of-reference.ts';
import { multiples } from './multiples.ts';
import { partitionTree } from './partition-tree.ts';
import { runEnd } from './run-end.ts';
import { sequence } from './sequence.ts';
import { shortPacked } from './short-packed.ts';
import { sparse } from './sparse.ts';
import { tuples } from './tuples.ts';

/** The physical encodings that a page may hold: all that need no bytes outside it and have no pages of their own. */
export const selfContainedEncodings: readonly PhysicalEncoding[] = [
  raw,
  constant,
  sequence,
  shortPacked,
  bitPacked,
  bitPackedV2,
  frameOfReference,
  frameOfReferenceV2,
  delta,
  multiples,
  runEnd,
  dictionary,
  sparse,
  alp,
  alpNarrow,
  alpRd,
  partitionTree,
  tuples,
  floatMultiples,
];

class PageParser extends ByteReader implements PhysicalFieldReader {
  private depth = 0;

  readPhysicalArray(_name: string, byteWidth: ByteWidth, length: number): PhysicalArray {
    const tag = this.readByte('encoding tag');
    const encoding = selfContainedEncodings.find((candidate) => candidate.tag === tag);
    if (!encoding)
      throw createCorruptionError(`an array in a page has the tag ${tag}, expected one that holds numbers`);
    if (++this.depth > MAX_PHYSICAL_DEPTH)
      throw createCorruptionError(
        `the nesting depth in a page is ${this.depth}, expected at most ${MAX_PHYSICAL_DEPTH}`,
      );
    const array = encoding.parse(this, byteWidth, length);
    this.depth--;
    return array;
  }
}

export function parsePage(bytes: Span, byteWidth: ByteWidth, length: number): PhysicalArray {
  const parser = new PageParser(bytes.array as Uint8Array, bytes.byteOffset, bytes.byteOffset + bytes.length);
  const array = parser.readPhysicalArray('page', byteWidth, length);
  parser.expectEnd('a page');
  return array;
}
