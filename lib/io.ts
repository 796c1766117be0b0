export type { GroupByOptions } from './io/aggregate.ts';
export type { Condition } from './io/condition.ts';
export { createWriter, type WriterOptions } from './io/create-writer.ts';
export { type LanepackFile, type OpenFileOptions, openFile } from './io/file.ts';
export { readBatches } from './io/read-batches.ts';
export type { ReadOptions, ReuseOptions } from './io/scan.ts';
export type { ByteSource } from './io/source.ts';
export type { Writer } from './io/writer-api.ts';
