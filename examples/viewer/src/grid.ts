import type { LanepackFile } from 'lanepack/io';
import { type Cell, CellCache } from './cell-cache.ts';
import { createElement } from './dom.ts';
import type { Field } from './fields.ts';
import { createCellElement, createHeaderElement, createRowElement, getFieldIndex, getRowIndex } from './grid-cells.ts';
import { type CellPosition, getKeyTarget } from './grid-keys.ts';
import {
  ColumnLayout,
  type GridColumn,
  getOffsetToReveal,
  getRowHeaderWidth,
  HEADER_HEIGHT,
  ROW_HEIGHT,
} from './grid-layout.ts';
import { clamp, formatInteger } from './numbers.ts';
import { ScrollAxis } from './scroll-axis.ts';

const ACTIVE_CELL_ID = 'active-cell';

export type ActiveCellListener = (row: number, field: Field, cell: Cell) => void;

/** The rows of a file, which must have at least one. Only the visible cells are decoded and have elements. */
export class Grid {
  readonly element = createElement('div', { className: 'grid', role: 'grid', ariaLabel: 'Rows', tabIndex: 0 });
  readonly #viewport = createElement('div', { className: 'grid-viewport', role: 'rowgroup' });
  readonly #spacer = createElement('div', { role: 'none' }, this.#viewport);
  readonly #axis = new ScrollAxis();
  readonly #cells: CellCache;
  readonly #layout: ColumnLayout;
  readonly #rowCount: number;
  readonly #rowHeaderWidth: number;
  readonly #onActiveCell: ActiveCellListener;
  #active: CellPosition = { row: 0, fieldIndex: 0 };
  /** From the activation of a cell until the visible cells have loaded, which can widen the columns. */
  #followsActiveCell = false;
  #frameId = 0;

  constructor(file: LanepackFile, fields: readonly Field[], onActiveCell: ActiveCellListener) {
    this.#cells = new CellCache(file, fields.length, () => this.#scheduleRender());
    this.#layout = new ColumnLayout(fields);
    this.#rowCount = file.length;
    this.#rowHeaderWidth = getRowHeaderWidth(file.length);
    this.#onActiveCell = onActiveCell;
    this.#initializeElement();
    this.#addListeners();
  }

  /** Makes a cell the active one, and scrolls to it. An omitted coordinate does not change. */
  activateCell(position: Partial<CellPosition>): void {
    const row = clamp(position.row ?? this.#active.row, 0, this.#rowCount - 1);
    const fieldIndex = clamp(position.fieldIndex ?? this.#active.fieldIndex, 0, this.#layout.columns.length - 1);
    this.#active = { row, fieldIndex };
    this.#followsActiveCell = true;
    this.#revealActiveColumn();
    const offset = getOffsetToReveal(this.#axis.offset, this.#bodyHeight, row * ROW_HEIGHT, ROW_HEIGHT);
    this.#axis.scrollTo(offset, this.element);
    this.#scheduleRender();
  }

  #revealActiveColumn(): void {
    const { left, width } = this.#layout.columns[this.#active.fieldIndex];
    this.element.scrollLeft = getOffsetToReveal(this.element.scrollLeft, this.#bodyWidth, left, width);
  }

  #updateWidth(): void {
    this.#spacer.style.width = `${this.#rowHeaderWidth + this.#layout.totalWidth}px`;
    if (this.#followsActiveCell) this.#revealActiveColumn();
  }

  get #bodyWidth(): number {
    return this.element.clientWidth - this.#rowHeaderWidth;
  }

  get #bodyHeight(): number {
    return this.element.clientHeight - HEADER_HEIGHT;
  }

  #initializeElement(): void {
    const { element } = this;
    element.ariaRowCount = String(this.#rowCount + 1);
    element.ariaColCount = String(this.#layout.columns.length + 1);
    element.setAttribute('aria-activedescendant', ACTIVE_CELL_ID);
    element.style.setProperty('--row-height', `${ROW_HEIGHT}px`);
    element.style.setProperty('--header-height', `${HEADER_HEIGHT}px`);
    element.style.setProperty('--row-header-width', `${this.#rowHeaderWidth}px`);
    this.#updateWidth();
    element.append(this.#spacer);
  }

  #addListeners(): void {
    const { element } = this;
    new ResizeObserver(() => requestAnimationFrame(() => this.#resize())).observe(element);
    element.addEventListener('scroll', () => {
      this.#axis.handleScroll(element.scrollTop);
      this.#scheduleRender();
    });
    // Small steps leave the scrollbar out of proportion.
    element.addEventListener('scrollend', () => this.#axis.scrollTo(this.#axis.offset, element));
    element.addEventListener('keydown', (event) => {
      const target = getKeyTarget(event, this.#active, Math.max(1, Math.floor(this.#bodyHeight / ROW_HEIGHT)));
      if (!target) return;
      event.preventDefault();
      this.activateCell(target);
    });
    element.addEventListener('click', ({ target }) => {
      const cell = (target as Element).closest('[role=gridcell]');
      if (cell?.parentElement)
        this.activateCell({ row: getRowIndex(cell.parentElement), fieldIndex: getFieldIndex(cell) });
    });
  }

  #resize(): void {
    const { clientWidth, clientHeight } = this.element;
    this.#axis.setMaxOffset(this.#rowCount * ROW_HEIGHT - this.#bodyHeight);
    this.#spacer.style.height = `${clientHeight + this.#axis.scrollRange}px`;
    this.#spacer.style.minWidth = `${clientWidth}px`;
    Object.assign(this.#viewport.style, { width: `${clientWidth}px`, height: `${clientHeight}px` });
    this.#axis.scrollTo(this.#axis.offset, this.element);
    this.#scheduleRender();
  }

  #scheduleRender(): void {
    this.element.ariaBusy = 'true';
    this.#frameId ||= requestAnimationFrame(() => {
      this.#frameId = 0;
      if (this.element.isConnected) this.#render();
    });
  }

  #render(): void {
    // Dragging the scrollbar must not fetch every block that it passes.
    const mayFetch = !this.#cells.isFetching;
    this.#renderRows(mayFetch);
    while (this.#layout.updatePositions()) {
      this.#updateWidth();
      this.#renderRows(mayFetch);
    }
    const { row, fieldIndex } = this.#active;
    const { field } = this.#layout.columns[fieldIndex];
    this.#onActiveCell(row, field, this.#cells.getCell(row, field, mayFetch));
    this.#followsActiveCell &&= this.#cells.isFetching;
    this.element.ariaBusy = String(this.#cells.isFetching);
  }

  #renderRows(mayFetch: boolean): void {
    const { scrollLeft } = this.element;
    const columns = this.#layout.findColumns(scrollLeft, this.#bodyWidth);
    const startRow = Math.floor(this.#axis.offset / ROW_HEIGHT);
    const endRow = Math.min(this.#rowCount, Math.ceil((this.#axis.offset + this.#bodyHeight) / ROW_HEIGHT));
    const rows = Array.from({ length: endRow - startRow }, (_, i) => this.#renderRow(startRow + i, columns, mayFetch));
    this.#viewport.style.setProperty('--columns-left', `${this.#rowHeaderWidth - scrollLeft}px`);
    this.#viewport.replaceChildren(createRowElement(-1, 'row', columns.map(createHeaderElement)), ...rows);
  }

  #renderRow(row: number, columns: GridColumn[], mayFetch: boolean): HTMLElement {
    const cells = columns.map((column) => {
      const element = createCellElement(column, this.#cells.getCell(row, column.field, mayFetch));
      this.#layout.fitText(column, element.textContent);
      if (row === this.#active.row && column.index === this.#active.fieldIndex) element.id = ACTIVE_CELL_ID;
      return element;
    });
    const element = createRowElement(row, formatInteger(row), cells);
    element.style.top = `${Math.round(HEADER_HEIGHT + row * ROW_HEIGHT - this.#axis.offset)}px`;
    return element;
  }
}
