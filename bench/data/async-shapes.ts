/** Inputs whose row groups, rows or Arrays are large in different ways. */
const createArray = <T>(length: number, createItem: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => createItem(index));

const hashIndex = (index: number): number => Math.imul(index ^ (index >>> 7), 0x9e3779b1) >>> 12;
const createWord = (index: number): string => (hashIndex(index) % 5003).toString(36);

/** Parsed, so that the objects and strings have the layout of real input. */
const parseAgain = <T>(value: T): T => JSON.parse(JSON.stringify(value));

function createWideRow(row: number): object {
  const getValue = (field: number) =>
    field % 10 === 0 ? createWord(row % (field + 1)) : hashIndex(row + field) % 1000;
  return parseAgain(Object.fromEntries(createArray(1000, (field) => [`field${field}`, getValue(field)])));
}

const createNestedList = (seed: number, depth: number): unknown =>
  depth === 0 ? hashIndex(seed) % 100 : createArray(2, (index) => createNestedList(2 * seed + index, depth - 1));

export const ASYNC_SHAPES: Record<string, () => unknown[] | Float64Array> = {
  '8 million prices': () => new Float64Array(8e6).map((_, index) => (hashIndex(index) % 50_000) / 100),
  'an Array of 2 million numbers': () => createArray(2e6, (index) => hashIndex(index) / 4),
  '300,000 records': () =>
    createArray(300_000, (id) => ({ id, name: createWord(id), price: hashIndex(id) / 100, isOpen: id % 3 === 0 })),
  '2,000 rows of 1,000 fields': () => createArray(2000, createWideRow),
  '400 strings of 100 KB': () =>
    createArray(400, (row) => createArray(26_000, (word) => createWord(row * 26_000 + word)).join(' ')),
  '2,000 lists, 8 deep': () => createArray(2000, (row) => createNestedList(row, 8)),
};
