import type { LanepackFile } from 'lanepack/io';
import { createElement } from './dom.ts';
import type { Field } from './fields.ts';
import { toSingleLine } from './format-value.ts';
import { type ActiveCellListener, Grid } from './grid.ts';
import { formatCell, getCellClass } from './grid-cells.ts';
import { formatInteger } from './numbers.ts';

const MAX_DETAIL_LENGTH = 10_000;

export interface RowsPanel {
  readonly element: HTMLElement;
  selectField(fieldIndex: number): void;
}

/** Returns a pane for the whole value of the active cell, and the function that updates it. */
function createDetailPane(): [HTMLElement, ActiveCellListener] {
  const label = createElement('small');
  const value = createElement('pre', { id: 'cell-value' });
  const showCell: ActiveCellListener = (row, field, cell) => {
    const text = formatCell(cell, field, MAX_DETAIL_LENGTH);
    label.textContent = `Row ${formatInteger(row)} · ${toSingleLine(field.name)}`;
    value.className = getCellClass(cell);
    // Assigning the same text would clear the selection.
    if (value.textContent !== text) value.textContent = text;
  };
  return [createElement('div', { className: 'detail' }, label, value), showCell];
}

function createRowForm(rowCount: number, onSubmit: (row: number) => void): HTMLElement {
  const input = createElement('input', { type: 'number', min: '0', max: String(rowCount - 1), required: true });
  const form = createElement('form', { className: 'row-form' }, createElement('label', {}, 'Go to row', input));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    onSubmit(input.valueAsNumber);
  });
  return form;
}

export function createRowsPanel(file: LanepackFile, fields: readonly Field[]): RowsPanel {
  const element = createElement('section', { className: 'panel rows-panel', ariaLabel: 'Rows' });
  if (file.length === 0) {
    element.append(createElement('p', { className: 'placeholder' }, 'This file has no rows.'));
    return { element, selectField() {} };
  }
  const [detailPane, showCell] = createDetailPane();
  const grid = new Grid(file, fields, showCell);
  const focusCell: Grid['activateCell'] = (position) => {
    grid.activateCell(position);
    grid.element.focus();
  };
  const rowForm = createRowForm(file.length, (row) => focusCell({ row }));
  element.append(grid.element, createElement('div', { className: 'grid-footer' }, detailPane, rowForm));
  return { element, selectField: (fieldIndex) => focusCell({ fieldIndex }) };
}
