import type { SerializedField } from '../../arrays/array.ts';
import type { CanonicalArray } from '../../arrays/canonical.ts';
import type { Compressor } from '../../schemes/compressor.ts';
import { getCompressor } from '../../schemes/registry.ts';
import { getValueType } from '../../types/type.ts';
import { type ColumnDescriptor, getDescriptorFlags } from '../descriptor.ts';
import { getSmallSchema } from './schema.ts';
import { getStoredType } from './stored-type.ts';
import { encodeStream } from './tape-writer.ts';

/** A small frame is decoded whole. Up to these lengths, a round trip is faster than with column chunks. */
const MAX_NESTED_ROWS = 1024;
const MAX_SCALAR_ROWS = 128;

/** The level `fast`, and so every edition but `latest`, keeps to column chunks, as does a list of schemes. */
const allowsSmallFrame = (descriptor: ColumnDescriptor, rowCount: number, compressor: Compressor): boolean =>
  rowCount <= ('depth' in getValueType(descriptor.type) ? MAX_NESTED_ROWS : MAX_SCALAR_ROWS) &&
  descriptor.level !== 'fast' &&
  compressor === getCompressor(descriptor);

/** The contents of a small frame that holds all rows of a file, if one may. They are valid until the next call. */
export function getSmallFrameFields(
  descriptor: ColumnDescriptor,
  canonical: CanonicalArray,
  compressor: Compressor,
): SerializedField[] | undefined {
  const schema = allowsSmallFrame(descriptor, canonical.length, compressor) && getSmallSchema(descriptor.type);
  if (!schema) return undefined;
  const storedType = getStoredType(schema);
  const stream = encodeStream(schema.root, canonical);
  return stream && [getDescriptorFlags(descriptor), storedType, canonical.length, stream];
}
