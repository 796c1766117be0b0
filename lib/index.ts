export { type Isa, isa } from './addon/load.ts';
export type { TypedArray } from './addon/memory-kernels.ts';
export type { AsyncOptions, Progress } from './async/async-call.ts';
export { compressAsync } from './async/compress.ts';
export { decompressAsync } from './async/decompress.ts';
export { compress, decompress, estimate, open } from './column/api.ts';
export type { Batch } from './column/batches.ts';

export { type Builder, Column } from './column/column.ts';
export type { Cursor } from './column/cursor.ts';
export type { DecodeOptions } from './column/decode.ts';
export type { CompressOptions, OpenOptions } from './column/options.ts';
export type { Aggregates, GroupKeys } from './column/query-types.ts';
export type { SortOptions } from './column/sort.ts';
export { Mask } from './compute/mask.ts';
export type { Operator } from './predicates/predicate.ts';
export { type ErrorCode, LanepackError } from './types/errors.ts';
export { type Infer, type Type, t } from './types/type.ts';
