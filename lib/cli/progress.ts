// The progress bar and the messages that go to standard error while a command runs.
import { formatCount } from '../types/format-count.ts';
import { escapeControls } from './errors.ts';
import { formatBar } from './terminal.ts';

const REDRAW_INTERVAL_MS = 100;

class Progress {
  isQuiet = false;
  private lastDrawTime = performance.now();
  private isVisible = false;

  /** `fraction` is NaN if the size of the input is unknown. */
  update(rowCount: number, fraction: number): void {
    if (this.isQuiet || performance.now() - this.lastDrawTime < REDRAW_INTERVAL_MS || !process.stderr.isTTY) return;
    const bar = Number.isFinite(fraction)
      ? `${formatBar(fraction)} ${Math.min(100, Math.floor(100 * fraction))}%  `
      : '';
    process.stderr.write(`\r${bar}${formatCount(rowCount, 'row')}\x1b[K`);
    this.lastDrawTime = performance.now();
    this.isVisible = true;
  }

  clear(): void {
    if (this.isVisible) process.stderr.write('\r\x1b[K');
    this.isVisible = false;
  }

  printNote(note: string): void {
    this.printLine(`note: ${note}`);
  }

  printLine(line: string): void {
    this.clear();
    if (!this.isQuiet) process.stderr.write(`${escapeControls(line)}\n`);
  }
}

export const progress = new Progress();
