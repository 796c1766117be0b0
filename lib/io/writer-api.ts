import type { TypedArray } from '../addon/memory-kernels.ts';
import type { Column } from '../column/column.ts';
import type { ObjectWritable } from '../platform/types.ts';
import { readOptions } from '../types/options.ts';

/** Compresses one column, a row group at a time. */
export interface Writer<Row = unknown> extends AsyncDisposable {
  /** Settles when the values have been copied or compressed, and the destination is keeping up. */
  write(values: readonly Row[] | TypedArray | Column<Row>, options?: never): Promise<void>;
  /** Needs `append`. Settles when the rows of every earlier `write` are durable, and visible to new readers. */
  flush(options?: never): Promise<void>;
  /** Writes the remaining rows, and then publishes the file, unlocks it or ends the stream. */
  close(options?: never): Promise<void>;
  /** Removes the temporary file, destroys the stream, or with `append` discards the rows since the last flush. */
  abort(): Promise<void>;
  /** The end of a pipeline whose chunks are what `write` takes. The writer ends with the pipeline. */
  batchStream(options?: never): ObjectWritable;
  /** The end of a pipeline whose chunks are single rows. The writer ends with the pipeline. */
  rowStream(options?: never): ObjectWritable;
}

/** Ignores a primitive, such as the index that `map` passes to a bound method. */
export function rejectOptions(methodName: string, options: object | undefined): void {
  if (typeof options === 'object') readOptions(methodName, options, []);
}
