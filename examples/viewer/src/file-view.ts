import type { LanepackFile } from 'lanepack/io';
import { createChart } from './chart.ts';
import { createElement } from './dom.ts';
import { describeError } from './errors.ts';
import { measureFieldSizes } from './field-sizes.ts';
import { type Field, listFields } from './fields.ts';
import { formatByteLength, formatCount } from './numbers.ts';
import type { OpenedInput } from './open-input.ts';
import { createRowsPanel } from './rows-panel.ts';

function createSummary(name: string, { file, csvByteLength, notes }: OpenedInput, fieldCount: number): HTMLElement {
  const csvSize = csvByteLength === undefined ? '' : `, from ${formatByteLength(csvByteLength)} of CSV`;
  const facts = [formatCount(file.length, 'row'), formatCount(fieldCount, 'field'), formatByteLength(file.byteLength)];
  return createElement(
    'div',
    { className: 'summary' },
    createElement('h2', { title: name }, name),
    createElement('p', {}, facts.join(' · ') + csvSize),
    createElement('ul', { className: 'notes' }, ...notes.map((note) => createElement('li', {}, note))),
  );
}

function createFieldsPanel(file: LanepackFile, fields: Field[], onSelectField: (index: number) => void): HTMLElement {
  const placeholder = createElement('p', { className: 'placeholder' }, 'Reading the encodings…');
  measureFieldSizes(file, fields).then(
    (sizes) => placeholder.replaceWith(createChart(fields, sizes, onSelectField)),
    (error) => {
      placeholder.classList.add('failed');
      placeholder.textContent = `Cannot read the encodings: ${describeError(error)}`;
    },
  );
  return createElement('section', { className: 'panel fields-panel', ariaLabel: 'Fields' }, placeholder);
}

export function createFileView(name: string, input: OpenedInput): HTMLElement {
  const fields = listFields(input.file);
  const rowsPanel = createRowsPanel(input.file, fields);
  const fieldsPanel = createFieldsPanel(input.file, fields, rowsPanel.selectField);
  const summary = createSummary(name, input, fields.length);
  return createElement('div', { className: 'file-view' }, summary, rowsPanel.element, fieldsPanel);
}
