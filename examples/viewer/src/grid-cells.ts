import type { Cell } from './cell-cache.ts';
import { createElement } from './dom.ts';
import { describeError } from './errors.ts';
import type { Field } from './fields.ts';
import { formatValue, toSingleLine } from './format-value.ts';
import type { GridColumn } from './grid-layout.ts';

/** More than the widest column shows. */
const MAX_CELL_LENGTH = 100;

export function formatCell(cell: Cell, { type }: Field, maxLength: number): string {
  if (cell.state === 'loading') return '…';
  if (cell.state === 'failed') return describeError(cell.error);
  return cell.value === undefined ? 'absent' : formatValue(cell.value, type, maxLength);
}

/** Returns the CSS class that distinguishes a null from the string "null". */
export function getCellClass(cell: Cell): string {
  if (cell.state !== 'loaded') return cell.state;
  return cell.value === null || cell.value === undefined ? 'missing' : '';
}

/** `aria-colindex` starts at 1, with the row header. */
export const getFieldIndex = (cellElement: Element): number => Number(cellElement.ariaColIndex) - 2;

function createColumnElement(role: string, column: GridColumn, ...children: (Node | string)[]): HTMLElement {
  const element = createElement('div', { role, ariaColIndex: String(column.index + 2) }, ...children);
  element.classList.toggle('numeric', column.isNumeric);
  element.style.left = `calc(${column.left}px + var(--columns-left))`;
  element.style.width = `${column.width}px`;
  return element;
}

export function createCellElement(column: GridColumn, cell: Cell): HTMLElement {
  const text = cell.state === 'failed' ? 'error' : toSingleLine(formatCell(cell, column.field, MAX_CELL_LENGTH));
  const element = createColumnElement('gridcell', column, text);
  element.className += ` ${getCellClass(cell)}`;
  return element;
}

export function createHeaderElement(column: GridColumn): HTMLElement {
  const { name, type } = column.field;
  const lines = [createElement('b', {}, toSingleLine(name)), createElement('small', {}, type.name)];
  return Object.assign(createColumnElement('columnheader', column, ...lines), { title: `${name}: ${type.name}` });
}

/** `aria-rowindex` starts at 1, with the header row. */
export const getRowIndex = (rowElement: Element): number => Number(rowElement.ariaRowIndex) - 2;

/** The header has the index -1. */
export function createRowElement(row: number, label: string, cells: HTMLElement[]): HTMLElement {
  const role = row < 0 ? 'columnheader' : 'rowheader';
  const labelElement = createElement('div', { role, ariaColIndex: '1', className: 'row-label' }, label);
  return createElement('div', { role: 'row', ariaRowIndex: String(row + 2) }, labelElement, ...cells);
}
