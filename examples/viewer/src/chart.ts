// A bar for each field, whose length is its share of the bytes and whose segments are its encodings.
import { createElement } from './dom.ts';
import { addBytes, type EncodingSizes, type FieldSizes } from './field-sizes.ts';
import type { Field } from './fields.ts';
import { toSingleLine } from './format-value.ts';
import { formatByteLength, formatCount, formatShare } from './numbers.ts';

/** The style sheet has the classes `color-0` to `color-5`. */
const COLOR_COUNT = 6;
const OTHER_ENCODINGS = 'other';

interface Scale {
  readonly totalBytes: number;
  readonly maxFieldBytes: number;
  /** The encodings that have a color: those with the most bytes, in descending order. */
  readonly coloredIds: readonly string[];
}

const sumBytes = (sizes: EncodingSizes): number => sizes.values().reduce((total, bytes) => total + bytes, 0);

const formatEncodingId = (id: string): string => id.replace(/^lanepack\./, '');

const getColorClass = (id: string, { coloredIds }: Scale): string =>
  `color-${coloredIds.includes(id) ? coloredIds.indexOf(id) : OTHER_ENCODINGS}`;

function computeScale(fieldSizes: EncodingSizes[]): Scale {
  const totals: EncodingSizes = new Map();
  for (const sizes of fieldSizes) for (const [id, byteLength] of sizes) addBytes(totals, id, byteLength);
  const ranking = [...totals].sort(([, a], [, b]) => b - a);
  return {
    totalBytes: Math.max(1, sumBytes(totals)),
    maxFieldBytes: fieldSizes.reduce((max, sizes) => Math.max(max, sumBytes(sizes)), 1),
    coloredIds: ranking.slice(0, COLOR_COUNT).map(([id]) => id),
  };
}

function createBar(sizes: EncodingSizes, scale: Scale): HTMLElement {
  const segments: EncodingSizes = new Map(scale.coloredIds.map((id) => [id, 0]));
  for (const [id, byteLength] of sizes)
    addBytes(segments, scale.coloredIds.includes(id) ? id : OTHER_ENCODINGS, byteLength);
  const bar = createElement('div', { className: 'bar', ariaHidden: 'true' });
  for (const [id, byteLength] of segments) {
    if (byteLength <= 0) continue;
    const title = `${formatEncodingId(id)}: ${formatByteLength(byteLength)}`;
    const segment = bar.appendChild(createElement('span', { className: getColorClass(id, scale), title }));
    segment.style.width = `${(100 * byteLength) / scale.maxFieldBytes}%`;
  }
  return bar;
}

function createFieldItem({ name, type }: Field, sizes: EncodingSizes, scale: Scale, onclick: () => void): HTMLElement {
  const byteLength = sumBytes(sizes);
  const heading = createElement(
    'div',
    { className: 'field-heading' },
    createElement('button', { className: 'field-name', title: name, onclick }, toSingleLine(name)),
    createElement('code', { className: 'field-type', title: type.name }, type.name),
    createElement('span', { className: 'field-bytes' }, formatByteLength(byteLength)),
    createElement('b', { className: 'field-share' }, formatShare(byteLength / scale.totalBytes)),
  );
  const encodingNames = Array.from(sizes.keys(), formatEncodingId).join(', ');
  return createElement('li', {}, heading, createBar(sizes, scale), createElement('small', {}, encodingNames));
}

function createLegend(fieldSizes: EncodingSizes[], scale: Scale): HTMLElement {
  const hasOther = fieldSizes.some((sizes) => sizes.keys().some((id) => !scale.coloredIds.includes(id)));
  const items = [...scale.coloredIds, ...(hasOther ? [OTHER_ENCODINGS] : [])].map((id) =>
    createElement('li', {}, createElement('span', { className: getColorClass(id, scale) }), formatEncodingId(id)),
  );
  return createElement('ul', { className: 'legend', ariaLabel: 'Encodings' }, ...items);
}

export function createChart(
  fields: readonly Field[],
  { sizes, sampleCount }: FieldSizes,
  onSelectField: (fieldIndex: number) => void,
): HTMLElement {
  const fieldSizes = [...sizes.values()];
  const scale = computeScale(fieldSizes);
  const list = createElement('ol', { className: 'field-list' });
  for (const [index, field] of fields.entries())
    list.append(createFieldItem(field, fieldSizes[index], scale, () => onSelectField(index)));
  const caption = sampleCount ? `, estimated from ${formatCount(sampleCount, 'row group')}` : '';
  const captionElement = createElement('figcaption', {}, `Bytes by field and encoding${caption}`);
  return createElement('figure', { className: 'chart' }, captionElement, createLegend(fieldSizes, scale), list);
}
