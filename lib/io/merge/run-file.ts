import { UnlinkedFile } from '#platform';
import { withScratch } from '../../addon/scratch.ts';
import type { CanonicalArray } from '../../arrays/canonical.ts';
import { Container } from '../../builders/source.ts';
import { readColumnData } from '../../column/column-data.ts';
import type { ViewRange } from '../../column/slices.ts';
import { getCompressor } from '../../schemes/registry.ts';
import type { ColumnDescriptor } from '../../serde/descriptor.ts';
import { MemorySink } from '../../serde/sinks.ts';
import { FileWriter } from '../../serde/write.ts';
import { ROW_GROUP_ROWS } from '../../types/limits.ts';
import type { Type } from '../../types/type.ts';
import { assembleRowGroups, type Ranges } from './row-group-assembler.ts';

export interface RunFileOptions {
  readonly type: Type;
  readonly directory: string;
  /** The most decoded bytes of a block. */
  readonly blockBytes: number;
  readonly signal?: AbortSignal;
}

/** A lanepack file of one row group. */
export function compressBlock(type: Type, rows: CanonicalArray): Uint8Array {
  const descriptor: ColumnDescriptor = { type, container: Container.array, edition: 'latest', level: 'fast' };
  const file = new FileWriter(new MemorySink(), getCompressor(descriptor));
  withScratch(() => file.addRowGroup(descriptor, rows, true));
  return file.end(descriptor).finish();
}

export const openBlock = (bytes: Uint8Array): ViewRange => readColumnData(bytes).slices[0];

/** A temporary file of sorted runs. A run is a sequence of blocks. */
export class RunFile {
  /** For each run, the offset of each block and then the end of the last. */
  private readonly blockOffsets: number[][] = [];
  private file: UnlinkedFile | undefined = undefined;

  private readonly options: RunFileOptions;

  constructor(options: RunFileOptions) {
    this.options = options;
  }

  get runCount(): number {
    return this.blockOffsets.length;
  }

  async addRun(ranges: Ranges): Promise<void> {
    const { type, directory, blockBytes, signal } = this.options;
    this.file ??= await UnlinkedFile.create(directory);
    const offsets = [this.file.writtenBytes];
    for await (const block of assembleRowGroups(type, ranges, { maxRows: ROW_GROUP_ROWS, maxBytes: blockBytes })) {
      signal?.throwIfAborted();
      await this.file.append(compressBlock(type, block));
      offsets.push(this.file.writtenBytes);
    }
    this.blockOffsets.push(offsets);
  }

  async *readRun(index: number): AsyncGenerator<ViewRange> {
    const offsets = this.blockOffsets[index];
    for (let i = 1; i < offsets.length; i++) {
      const bytes = await (this.file as UnlinkedFile).read(offsets[i - 1], offsets[i] - offsets[i - 1]);
      yield openBlock(bytes);
    }
  }

  /** Frees the disk space. */
  async close(): Promise<void> {
    await this.file?.close();
  }
}
