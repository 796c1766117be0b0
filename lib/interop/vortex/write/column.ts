import { withScratch } from '../../../addon/scratch.ts';
import type { CanonicalArray } from '../../../arrays/canonical.ts';
import { createEmptyArray } from '../../../arrays/empty.ts';
import { Column } from '../../../column/column.ts';
import type { ColumnData } from '../../../column/column-data.ts';
import { resolveColumnLimit } from '../../../column/decoded-size.ts';
import { prepareExport } from '../../../column/export.ts';
import { projectData, projectField } from '../../../column/fields.ts';
import { decodeRowGroup } from '../../../column/serialize.ts';
import { countRows, type RowGroupSlice, sliceRange } from '../../../column/slices.ts';
import { createMetadata } from '../../../types/metadata.ts';
import { readOptions } from '../../../types/options.ts';
import { createNamedType, quoteName, type Type } from '../../../types/type.ts';
import { isRecord } from '../../../types/type-parts.ts';
import { toExportType } from './dtype.ts';
import { type LayoutSpec, VortexFileWriter } from './file.ts';
import { LogicalExporter } from './logical.ts';
import type { ExportNode } from './node.ts';

export interface ToVortexOptions {
  /** Writes a table whose one field has this name and holds the column. Query engines read only tables. */
  field?: string;
  /** Allows `fastlanes.for.v2` and `fastlanes.bitpacked.v2`, which no frozen edition of Vortex has. */
  v2?: boolean;
  /** The maximum size of the file. */
  maxBytes?: number;
}

const DEFAULT_EXPORTER = new LogicalExporter(false);
const V2_EXPORTER = new LogicalExporter(true);

/** Shorter row groups are merged with adjacent ones, because each chunk costs a padded block and its metadata. */
const MIN_COPIED_ROWS = 4096;

/** Only a whole, serialized row group is copied. Any other slice may share a dictionary with rows outside the column. */
function canCopySlice({ view: { rowGroup }, start, end }: RowGroupSlice, isLast: boolean): boolean {
  const isWhole = rowGroup.chunks[0]?.isInSmallFrame === false && end - start === rowGroup.length;
  return isWhole && (end >= MIN_COPIED_ROWS || isLast);
}

/** Copied row groups keep their packed buffers. The rows between them are recompressed, one row group per chunk. */
function writeChunks(file: VortexFileWriter, exporter: LogicalExporter, data: ColumnData, type: Type): LayoutSpec {
  const { descriptor, slices } = data;
  const length = countRows(slices);
  const children: LayoutSpec[] = [];
  let writtenRowCount = 0;
  const appendChunk = (root: ExportNode, rowCount: number): void => {
    children.push(file.appendSegment(root, rowCount));
    writtenRowCount += rowCount;
  };
  const compressChunk = (canonical: CanonicalArray): void =>
    appendChunk(exporter.compressRows(canonical, type), canonical.length);
  const compressUpTo = (end: number): void => {
    const start = writtenRowCount;
    const pending = sliceRange(slices, start, end);
    while (writtenRowCount < end)
      withScratch(() => compressChunk(decodeRowGroup(descriptor.type, pending, writtenRowCount - start)));
  };
  for (const { view, offset, end } of slices.filter((slice) => canCopySlice(slice, slice === slices.at(-1)))) {
    compressUpTo(offset);
    withScratch(() => appendChunk(exporter.exportArray(view.array, type), end));
  }
  compressUpTo(length);
  if (length === 0) withScratch(() => compressChunk(createEmptyArray(type)));
  return children.length === 1 ? children[0] : { id: 'vortex.chunked', length, children };
}

function withFieldName<T>(name: string, callback: () => T): T {
  try {
    return callback();
  } catch (error) {
    if (error instanceof RangeError) error.message += `, in field ${quoteName(name)}`;
    throw error;
  }
}

/** The bytes of a Vortex file. Packed buffers are copied as they are wherever Vortex has the same layout. */
export function toVortex(column: Column, options?: ToVortexOptions): Uint8Array<ArrayBuffer> {
  if (!(column instanceof Column)) throw new TypeError('toVortex takes a Column: use open or Column.from');
  const { field, v2 = false, maxBytes } = readOptions('toVortex', options, ['field', 'v2', 'maxBytes']);
  if (field !== undefined && typeof field !== 'string') throw new TypeError('field must be a string');
  if (typeof v2 !== 'boolean') throw new TypeError('v2 must be true or false');
  const data = prepareExport(Column.getData(column));
  const { type: sourceType, metadata } = data.descriptor;
  const type =
    field === undefined
      ? toExportType(sourceType, metadata)
      : toExportType(createNamedType('struct', [field], [sourceType]), createMetadata([], [[field, metadata]]));
  const exporter = v2 ? V2_EXPORTER : DEFAULT_EXPORTER;
  const file = new VortexFileWriter(resolveColumnLimit(data, maxBytes));
  if (!isRecord(type)) return file.finish(type, writeChunks(file, exporter, data, type));
  const children = type.names.map((name, i) => {
    const fieldData = field === undefined ? projectData(data, projectField(sourceType, name)) : data;
    return withFieldName(name, () => writeChunks(file, exporter, fieldData, type.types[i]));
  });
  return file.finish(type, { id: 'vortex.struct', length: column.length, children });
}
