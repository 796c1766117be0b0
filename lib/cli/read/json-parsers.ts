// JSON.parse does the parsing. These classes only find where rows end, so that the input is never held whole.
import { quoteExcerpt } from '../../interop/text/messages.ts';
import { needsExactParsing, parseJsonExactly } from './exact-json.ts';

export interface RowParser {
  /** The line number at the start of the next text. */
  readonly line: number;
  /** The parsed rows. The caller removes them. */
  readonly rows: unknown[];
  /** Parses the complete rows at the start of `text`, or all of it if `isFinal`, and returns the length consumed. */
  parse(text: string, isFinal: boolean): number;
}

/** JSON.parse counts these from the start of the row, not of the input. */
const POSITION_SUFFIX = /(?: in JSON)? at position (\d+)(?: \(line \d+ column \d+\))?$/;

/** `text` starts with the row that caused `error`, on line `firstLine`. */
function addLineNumber(firstLine: number, text: string, error: unknown, advice = ''): Error {
  const { message } = error as Error;
  const match = POSITION_SUFFIX.exec(message);
  const index = match ? Number(match[1]) : Math.max(0, text.search(/\S/));
  const excerpt = text.slice(index).split('\n', 1)[0].trimEnd();
  const cause = match
    ? `${message.slice(0, match.index)}, at ${excerpt ? quoteExcerpt(excerpt) : 'the end of the line'}`
    : message;
  return new Error(`line ${firstLine + countLines(text, index)}: ${cause.replace(/[\r\n]+/g, ' ')}${advice}`);
}

function suggestFix(line: string): string {
  if (line.trim().includes('\r')) return '. Lines of NDJSON must end with LF or CRLF, not with CR alone';
  return /[[{,]\s*$/.test(line) ? '. If a value spans lines, add --from json' : '';
}

function countLines(text: string, end: number): number {
  let count = 0;
  for (let index = text.indexOf('\n'); index >= 0 && index < end; index = text.indexOf('\n', index + 1)) count++;
  return count;
}

/** A value on each line that is not blank. */
export class NdjsonParser implements RowParser {
  line = 1;
  readonly rows: unknown[] = [];

  parse(text: string, isFinal: boolean): number {
    const consumedLength = isFinal ? text.length : text.lastIndexOf('\n') + 1;
    const parseValue = needsExactParsing(text) ? parseJsonExactly : JSON.parse;
    const { rows } = this;
    for (let start = 0, end = 0; start < consumedLength; start = end + 1, this.line++) {
      end = text.indexOf('\n', start);
      if (end < 0) end = consumedLength;
      const line = text.slice(start, end);
      try {
        if (line[0] === '{' || line.trim() !== '') rows.push(parseValue(line));
      } catch (error) {
        throw addLineNumber(this.line, line, error, suggestFix(line));
      }
    }
    return consumedLength;
  }
}

const [QUOTE, BACKSLASH, COMMA, NEWLINE, OPEN_BRACE, CLOSE_BRACE] = [...'"\\,\n{}'].map((char) => char.charCodeAt(0));
/** Setting this bit maps a square bracket to the matching brace. */
const BRACE_BIT = 0x20;

/** Returns the index of the first `separator` or closing bracket outside every string and bracket, or -1. */
function findValueEnd(text: string, start: number, separator: number): number {
  for (let i = start, depth = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code === QUOTE) {
      for (i++; i < text.length && text.charCodeAt(i) !== QUOTE; i++) if (text.charCodeAt(i) === BACKSLASH) i++;
    } else if ((code | BRACE_BIT) === OPEN_BRACE) depth++;
    else if ((code | BRACE_BIT) === CLOSE_BRACE ? depth-- === 0 : code === separator && depth === 0) return i;
  }
  return -1;
}

type AddRow = (json: string) => void;

/** The items of an array, or else values that each end a line, as in many files named .json. */
export class JsonParser implements RowParser {
  line = 1;
  readonly rows: unknown[] = [];
  private state: 'start' | 'first item' | 'items' | 'values' | 'closed' = 'start';

  parse(text: string, isFinal: boolean): number {
    const parseValue = needsExactParsing(text) ? parseJsonExactly : JSON.parse;
    const addRow: AddRow = (json) => this.rows.push(parseValue(json));
    let offset = this.state === 'start' ? this.readStart(text, isFinal) : 0;
    try {
      for (let next = offset; next >= 0; next = this.readRow(text, offset, isFinal, addRow)) offset = next;
    } catch (error) {
      throw addLineNumber(this.line + countLines(text, offset), text.slice(offset), error);
    }
    this.line += countLines(text, offset);
    return offset;
  }

  private readStart(text: string, isFinal: boolean): number {
    const firstIndex = text.search(/\S/);
    if (firstIndex < 0 && isFinal) throw new Error('the input contains no JSON');
    if (firstIndex >= 0) this.state = text[firstIndex] === '[' ? 'first item' : 'values';
    return this.state === 'first item' ? firstIndex + 1 : 0;
  }

  /** Returns the offset of the next row, or -1 if no complete row starts at `start`. */
  private readRow(text: string, start: number, isFinal: boolean, addRow: AddRow): number {
    const { state } = this;
    if (state === 'closed' && text.slice(start).trim() !== '') {
      throw new Error('text follows the array. If each line is a row, add --from ndjson');
    }
    if (state === 'start' || state === 'closed') return -1;
    if (state === 'values') return this.readTopLevelValue(text, start, isFinal, addRow);
    const end = findValueEnd(text, start, COMMA);
    if (end < 0 && isFinal) throw new Error('the array is never closed: the file is truncated, or a quote is missing');
    if (end < 0) return -1;
    if (text[end] === '}') throw new Error('a } has no matching {');
    this.state = text[end] === ']' ? 'closed' : 'items';
    const item = text.slice(start, end);
    if (item.trim() !== '') addRow(item);
    else if (state === 'items' || text[end] === ',') throw new Error('a comma has no value after it, or none before');
    return end + 1;
  }

  private readTopLevelValue(text: string, start: number, isFinal: boolean, addRow: AddRow): number {
    const end = findValueEnd(text, start, NEWLINE);
    if (end < 0 && (!isFinal || start === text.length)) return -1;
    const json = text.slice(start, end < 0 ? text.length : end + 1);
    if (json.trim() !== '') addRow(json);
    return start + json.length;
  }
}
