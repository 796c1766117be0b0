import { Column } from 'lanepack';
import { createMetadata, getMetadataChildren } from '../../lib/types/metadata.ts';
import { getValueType } from '../../lib/types/type.ts';

const ENTRY_VALUES = {
  'lanepack:type':
    'LargeUtf8 Utf8View BinaryView LargeBinary LargeList ListView LargeListView Date64 Decimal32 Decimal256 Decimal7 IntervalYearMonth IntervalDayTime SortedMap SparseUnion DenseUnion'.split(
      ' ',
    ),
  'lanepack:indices': ['i8', 'u16', 'i64', 'f32'],
  'lanepack:runEnds': ['i16', 'i64', 'u8'],
  'lanepack:typeIds': ['3,1', '7,0,127', '1,1', '-1,x'],
  custom: ['value'],
};

function createRandomMetadata(type, random) {
  const pick = (values) => values[Math.floor(random() * values.length)];
  const entries = Object.entries(ENTRY_VALUES).filter(([key]) => random() < (key === 'lanepack:type' ? 0.9 : 0.3));
  const { names, types } = getMetadataChildren(getValueType(type));
  return createMetadata(
    entries.map(([key, values]) => [key, pick(values)]),
    names.map((name, i) => [name, createRandomMetadata(types[i], random)]),
    random() < 0.3 ? { keys: ['\0', '', 'no such value'], isOrdered: random() < 0.5 } : undefined,
  );
}

/** The same rows, with entries at every node of the type. Many do not fit their node, as in a crafted file. */
export function addRandomMetadata(column, random) {
  const data = Column.getData(column);
  const descriptor = { ...data.descriptor, metadata: createRandomMetadata(column.type, random) };
  return new Column({ ...data, descriptor, bytes: undefined });
}
