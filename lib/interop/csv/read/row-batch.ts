import { CELL_FLAG, ROW_FIELDS } from '../../../addon/csv-kernels.ts';
import { allocateKernelMemory, isa } from '../../../addon/load.ts';
import { Span } from '../../../addon/span.ts';
import { decodeString } from '../../../arrays/text-decode.ts';

/** Few enough for a batch to stay in the CPU cache, and more than the columns that a table may have. */
export const BATCH_CELLS = 1 << 15;

/** The most text of a batch that is copied to kernel memory. */
const getMaxCopiedBytes = (): number => (isa() === 'wasm' ? 1 << 20 : 0);

function allocateWords(length: number): Uint32Array {
  const { buffer, byteOffset } = allocateKernelMemory(4 * length);
  return new Uint32Array(buffer, byteOffset, length);
}

/** The output of one call of the tokenizer. The next call overwrites it. */
export class RowBatch {
  /** Starts with the first row. */
  bytes: Uint8Array = new Uint8Array(0);
  firstLine = 1;
  rowCount = 0;
  readonly cellBounds = allocateWords(2 * BATCH_CELLS);
  /** Starts with zeros, the totals before the first row. */
  readonly rowTotals = allocateWords(ROW_FIELDS * (BATCH_CELLS + 1)).fill(0, 0, ROW_FIELDS);
  private readonly copiedBytes = allocateKernelMemory(getMaxCopiedBytes());

  /** Every column makes several kernel calls on the text, for each of which WebAssembly would otherwise copy it. */
  setBytes(bytes: Uint8Array): void {
    this.bytes = bytes;
    if (bytes.length > this.copiedBytes.length) return;
    this.copiedBytes.set(bytes);
    this.bytes = this.copiedBytes.subarray(0, bytes.length);
  }

  /** This and the next two methods also accept `rowCount`, for the end of the batch. */
  getFirstCellIndex(row: number): number {
    return this.rowTotals[ROW_FIELDS * row];
  }

  getByteOffset(row: number): number {
    return this.rowTotals[ROW_FIELDS * row + 1];
  }

  getLine(row: number): number {
    return this.firstLine + this.rowTotals[ROW_FIELDS * row + 2];
  }

  getCellCount(row: number): number {
    return this.getFirstCellIndex(row + 1) - this.getFirstCellIndex(row);
  }

  getByteLength(row: number): number {
    return this.getByteOffset(row + 1) - this.getByteOffset(row);
  }

  isQuoted(cellIndex: number): boolean {
    return this.cellBounds[2 * cellIndex] >= CELL_FLAG;
  }

  getText(startOffset: number, endOffset: number): string {
    return decodeString(new Span(this.bytes, startOffset, 1, endOffset - startOffset));
  }

  getCellText(cellIndex: number): string {
    const flaggedEnd = this.cellBounds[2 * cellIndex + 1];
    const text = this.getText(this.cellBounds[2 * cellIndex] % CELL_FLAG, flaggedEnd % CELL_FLAG);
    return flaggedEnd >= CELL_FLAG ? text.replaceAll('""', '"') : text;
  }

  getCellTexts(row: number): string[] {
    const firstCellIndex = this.getFirstCellIndex(row);
    return Array.from({ length: this.getCellCount(row) }, (_, i) => this.getCellText(firstCellIndex + i));
  }

  /** Whether the row is one cell that contains only whitespace. */
  isBlank(row: number): boolean {
    return this.getCellCount(row) === 1 && this.getCellText(this.getFirstCellIndex(row)).trim() === '';
  }
}

let sharedBatch: RowBatch | undefined;

/** A batch is consumed before any other code runs, so all tokenizers share one, and its large buffers. */
export function getSharedBatch(): RowBatch {
  sharedBatch ??= new RowBatch();
  return sharedBatch;
}
