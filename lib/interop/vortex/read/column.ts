import { withScratch } from '../../../addon/scratch.ts';
import { Container } from '../../../builders/source.ts';
import { openWith } from '../../../column/api.ts';
import type { Column } from '../../../column/column.ts';
import type { ColumnData } from '../../../column/column-data.ts';
import { OPEN_OPTION_NAMES, type OpenOptions } from '../../../column/options.ts';
import { assignOffsets } from '../../../column/slices.ts';
import { createRecordView, RowGroupView } from '../../../column/view.ts';
import { DEFAULT_SETTINGS } from '../../../schemes/levels.ts';
import { withMetadata } from '../../../serde/descriptor.ts';
import { RowGroup } from '../../../serde/row-group.ts';
import { createUnsupportedError } from '../../../types/errors.ts';
import { ROW_GROUP_ROWS } from '../../../types/limits.ts';
import { getSizeAllowance } from '../../../types/max-bytes.ts';
import { type ColumnMetadata, createMetadata, EXTENSION_KEY, getMetadataChildren } from '../../../types/metadata.ts';
import { readOptions } from '../../../types/options.ts';
import type { Infer, Type } from '../../../types/type.ts';
import { isRecord, stripNullable } from '../../../types/type-parts.ts';
import { describeArrowType } from '../../arrow/column-metadata.ts';
import type { DType } from '../format/dtype.ts';
import { VortexFile } from '../format/file.ts';
import { type Layout, readLayout } from './layout.ts';

/** Each column chunk takes memory. A file may declare this many, and one more for each of its bytes. */
const BASE_CHUNK_LIMIT = 1 << 16;

/** A row group ends wherever a chunk of any field ends, so that it lies within one chunk of each field. */
function getRowGroupBounds(layout: Layout, maxCount: number): number[] {
  const { length } = layout;
  const minCount = Math.ceil(length / ROW_GROUP_ROWS);
  if (minCount > maxCount)
    throw createUnsupportedError(
      `a Vortex file that declares ${length} rows; the limit for its size is ${Math.floor(maxCount) * ROW_GROUP_ROWS}`,
    );
  const chunkEnds = new Set([length]);
  layout.addChunkEnds(0, chunkEnds);
  const bounds = [0];
  for (const end of minCount + chunkEnds.size > maxCount ? [length] : [...chunkEnds].sort((a, b) => a - b)) {
    while (bounds[bounds.length - 1] < end) bounds.push(Math.min(end, bounds[bounds.length - 1] + ROW_GROUP_ROWS));
  }
  return bounds;
}

function createLayoutView(layout: Layout, dtype: DType, rowGroup: RowGroup, start: number): RowGroupView {
  const { type, children } = dtype;
  if (isRecord(type) && layout.fields) {
    const fields = layout.fields.map((field, i) => createLayoutView(field, children[i], rowGroup, start));
    return createRecordView(type, rowGroup, fields);
  }
  return new RowGroupView(type, rowGroup, [], () =>
    withScratch(() => layout.read(start, start + rowGroup.length).toLogical(dtype)),
  );
}

const countViews = ({ fields }: Layout): number => fields?.reduce((total, field) => total + countViews(field), 1) ?? 1;

/** The extension types that Arrow also has. */
const ARROW_EXTENSION_NAMES = new Map([
  ['vortex.uuid', 'arrow.uuid'],
  ['vortex.json', 'arrow.json'],
]);

function describeDType({ type, children, extensionId = '', unit }: DType): ColumnMetadata | undefined {
  if (extensionId === 'vortex.date' && unit === 'ms') return describeArrowType('Date64');
  const name = ARROW_EXTENSION_NAMES.get(extensionId);
  if (name)
    return createMetadata(
      [
        [EXTENSION_KEY, name],
        ['ARROW:extension:metadata', ''],
      ],
      [],
    );
  const described = children.map(describeDType);
  if (!described.some(Boolean)) return undefined;
  const { names } = getMetadataChildren(stripNullable(type));
  return createMetadata(
    [],
    names.map((childName, i) => [childName, described[i]]),
  );
}

function readVortexData(bytes: Uint8Array): ColumnData {
  const file = new VortexFile(bytes);
  const { dtype } = file;
  const { type } = dtype;
  const layout = readLayout(file, file.layout, dtype);
  const bounds = getRowGroupBounds(layout, (BASE_CHUNK_LIMIT + bytes.length) / countViews(layout));
  const ranges = bounds.slice(1).map((end, i) => {
    const rowGroup = new RowGroup(type, end - bounds[i], [], undefined);
    return { view: createLayoutView(layout, dtype, rowGroup, bounds[i]), start: 0, end: rowGroup.length };
  });
  const container = type.kind === 'number' ? Container.typedArray : Container.array;
  return {
    descriptor: withMetadata({ type, container, ...DEFAULT_SETTINGS }, describeDType(dtype)),
    slices: assignOffsets(ranges),
    sizeAllowance: getSizeAllowance(bytes.length),
  };
}

/** Opens a Vortex file. Like `open`, it borrows the bytes and decodes nothing. */
export function fromVortex<T extends Type = Type>(bytes: Uint8Array, options?: OpenOptions<T>): Column<Infer<T>>;
export function fromVortex(bytes: Uint8Array, options?: OpenOptions): Column {
  return openWith(readVortexData, bytes, readOptions('fromVortex', options, OPEN_OPTION_NAMES));
}
