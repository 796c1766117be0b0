import { crossColumnEncodings } from '../encodings/cross-column/registry.ts';
import { logicalEncodings, physicalEncodings } from '../encodings/registry.ts';
import { type NumberType, numberTypes } from '../types/numbers.ts';
import { getArrayElementType } from '../types/stored-values.ts';
import type { Type } from '../types/type.ts';
import { stripNullable } from '../types/type-parts.ts';

/** In the order of their numbers in files. */
export const EDITION_NAMES = ['latest', 'core', 'gpu'] as const;

export type Edition = (typeof EDITION_NAMES)[number];

/** The id of every field of a small frame, which has no encodings of its own. */
export const SMALL_FRAME_ID = 'lanepack.small';

/** The ids that a writer may use under each edition. Every reader reads them all. */
export const editions: Readonly<Record<Edition, ReadonlySet<string>>> = Object.freeze({
  latest: new Set([...physicalEncodings, ...crossColumnEncodings, ...logicalEncodings].map(({ id }) => id)).add(
    SMALL_FRAME_ID,
  ),
  /** Layouts that map one to one onto ids of frozen Vortex editions. */
  core: new Set([
    'lanepack.raw',
    'lanepack.constant',
    'lanepack.sequence',
    'fastlanes.bitpacked',
    'fastlanes.for',
    'lanepack.runend',
    'lanepack.dict',
    'lanepack.sparse',
    'lanepack.alp',
    'lanepack.alprd',
    'lanepack.bits',
    'lanepack.masked',
    'lanepack.varbin',
    'lanepack.textdict',
    'lanepack.fsst',
    'lanepack.null',
    'lanepack.struct',
    'lanepack.list',
  ]),
  /** What `decodeOnGpu` reads. */
  gpu: new Set([
    'lanepack.raw',
    'lanepack.constant',
    'fastlanes.bitpacked',
    'fastlanes.bitpacked.v2',
    'fastlanes.for',
    'fastlanes.for.v2',
    'lanepack.alp',
    'lanepack.dict',
    'lanepack.bits',
    'lanepack.masked',
    'lanepack.textdict',
    'lanepack.varbin',
    'lanepack.null',
  ]),
});

export function getEditionIds(name: string): ReadonlySet<string> {
  if (Object.hasOwn(editions, name)) return editions[name as Edition];
  throw new RangeError(`There is no edition '${String(name)}'; the editions are ${EDITION_NAMES.join(', ')}`);
}

/** The physical type in which the GPU holds `type`. Raw holds any number, so the ids alone would let too much in. */
export function getGpuPhysicalType(type: Type): NumberType {
  const valueType = stripNullable(type);
  const storage = valueType.kind === 'string' ? numberTypes.u32 : getArrayElementType(valueType);
  if (storage && storage !== numberTypes.f64) return storage;
  throw new TypeError(
    `The 'gpu' edition holds integers, f16, f32, timestamps and strings, nullable or not, but not ${type.name}`,
  );
}
