import type { SerializedField } from '../arrays/array.ts';
import type { CompressedChunk } from '../schemes/compressor.ts';

/** A compressed column chunk, whose array may be serialized already. */
export interface WritableChunk extends Omit<CompressedChunk, 'array'> {
  readonly array: Exclude<SerializedField, number>;
  /** The fields that the array refers to. */
  readonly referenceIndices?: readonly number[];
}

/** Each chunk is produced only after the one before has been written and has released its scratch memory. */
export type ChunkProducer = () => WritableChunk;
