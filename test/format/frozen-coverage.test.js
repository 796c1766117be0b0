// The frozen files must hold everything that a release could write. What the format gains needs a new directory of them.
import { Column, open } from 'lanepack';
import { editions } from 'lanepack/schemes';
import { expect, test } from 'vitest';
import { Container } from '../../lib/builders/source.ts';
import { EDITION_NAMES } from '../../lib/schemes/editions.ts';
import { LEVEL_NAMES } from '../../lib/schemes/levels.ts';
import { FrameKind } from '../../lib/serde/frame.ts';
import { JS_CLASSES, KIND_CODES, LEAF_CODES } from '../../lib/serde/type-codec.ts';
import { getChildTypes } from '../../lib/types/type.ts';
import { listFrames } from '../support/appended-files.js';
import { FORMAT_VERSIONS, readFrozenFiles } from '../support/frozen-files.js';

const sortDistinct = (items) => [...new Set(items)].sort();

const version1 = readFrozenFiles(1);
const files = FORMAT_VERSIONS.flatMap(readFrozenFiles);
const getColumnData = ({ bytes }) => Column.getData(open(bytes));

test('the files cover every encoding, and those of version 1 all 30 that it had', () => {
  const listEncodings = (someFiles) => sortDistinct(someFiles.flatMap(({ bytes }) => open(bytes).encodings()));
  expect(listEncodings(version1).length).toBe(30);
  expect(listEncodings(files)).toEqual(sortDistinct(editions.latest));
});

function getCodeName({ kind, name, rest, size }) {
  if (rest) return 'structWithRest';
  if (size !== undefined) return kind === 'list' ? 'fixedSizeList' : 'fixedSizeBinary';
  return kind === 'number' ? name : kind;
}

const listCodeNames = (type) =>
  [getCodeName(type), type.jsClass ?? [], ...getChildTypes(type).map(listCodeNames)].flat();

test('the files cover every type code and JS class, in column chunks and in small frames', () => {
  const expected = [...Object.keys(LEAF_CODES), ...Object.keys(KIND_CODES), ...JS_CLASSES];
  const listMissing = (isSmall) => {
    const someFiles = files.filter(({ bytes }) => (bytes[5] === FrameKind.small) === isSmall);
    const found = new Set(someFiles.flatMap(({ bytes }) => listCodeNames(open(bytes).type)));
    return expected.filter((name) => !found.has(name));
  };
  expect([listMissing(false), listMissing(true)]).toEqual([[], []]);
});

test('the files cover every container, edition, level and kind of frame', () => {
  const descriptors = files.map((file) => getColumnData(file).descriptor);
  const listValues = (key) => sortDistinct(descriptors.map((descriptor) => descriptor[key]));
  expect(['container', 'edition', 'level'].map(listValues)).toEqual(
    [Object.values(Container), EDITION_NAMES, LEVEL_NAMES].map(sortDistinct),
  );
  const frames = files
    .filter(({ name }) => /^appended-(to-a-s|with-(a-copy|a-node|metadata))/.test(name))
    .flatMap(({ bytes }) => listFrames(bytes));
  expect(sortDistinct(frames.map(({ kind }) => kind))).toEqual(sortDistinct(Object.values(FrameKind)));
});

test('the files of version 1 cover each layout of its frames', () => {
  const layouts = version1.map((file) => {
    const { slices, descriptor } = getColumnData(file);
    const widens = slices.some(({ view }) => view.rowGroup.type.name !== descriptor.type.name);
    const rowGroups = widens ? 'widening' : (['none', 'one'][slices.length] ?? 'several');
    return `${file.bytes[5] === FrameKind.single ? 'single frame' : 'footer'}, ${rowGroups}`;
  });
  expect(sortDistinct(layouts)).toEqual([
    ...['none', 'one', 'several', 'widening'].map((rowGroups) => `footer, ${rowGroups}`),
    ...['none', 'one'].map((rowGroups) => `single frame, ${rowGroups}`),
  ]);
});
