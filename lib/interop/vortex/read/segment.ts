import type { Span } from '../../../addon/span.ts';
import { createCorruptionError, createUnsupportedError } from '../../../types/errors.ts';
import { MAX_NESTING } from '../../../types/limits.ts';
import { readUint, Table } from '../../flatbuffers/table.ts';
import type { IdTable } from '../format/file.ts';
import { ArrayNode, type ArrayParser } from './array-node.ts';
import { CANONICAL_PARSERS } from './encodings/canonical.ts';
import { DECIMAL_PARSERS } from './encodings/decimals.ts';
import { FLOAT_PARSERS } from './encodings/floats.ts';
import { GENERIC_PARSERS } from './encodings/generic.ts';
import { INTEGER_PARSERS } from './encodings/integers.ts';
import { NESTED_PARSERS } from './encodings/nested.ts';
import { TEXT_PARSERS } from './encodings/text.ts';

const PARSERS = new Map<string, ArrayParser>(
  [
    CANONICAL_PARSERS,
    INTEGER_PARSERS,
    FLOAT_PARSERS,
    DECIMAL_PARSERS,
    TEXT_PARSERS,
    NESTED_PARSERS,
    GENERIC_PARSERS,
  ].flatMap(Object.entries),
);

/** Each nesting level of a type may use two arrays, and the leaf values use a few more. */
export const MAX_DEPTH = 2 * MAX_NESTING + 32;

const COMPACT_IDS = ['vortex.pco', 'vortex.zstd', 'vortex.zstd_buffers'];
const COMPACT_ADVICE = ', which its compact preset writes; rewrite the file with the default preset';

const BUFFER_SPEC_BYTES = 8;

function readBuffers(array: Table, data: Span): Span[] {
  const { view, byteOffset, length } = array.getBytes(1, BUFFER_SPEC_BYTES);
  const buffers: Span[] = [];
  for (let spec = byteOffset, end = 0; spec < byteOffset + length; spec += BUFFER_SPEC_BYTES) {
    if (view.getUint8(spec + 3) !== 0) throw createUnsupportedError("Vortex's compressed buffers");
    const start = end + readUint(view, spec, 2);
    end = start + readUint(view, spec + 4, 4);
    if (end > data.length)
      throw createCorruptionError(`buffer ${buffers.length} ends at byte ${end}, expected at most ${data.length}`);
    buffers.push(data.slice(start, end));
  }
  return buffers;
}

/** A segment holds an array's buffers, then its FlatBuffer, then that FlatBuffer's length. */
export function readSegment(segment: Span, ids: IdTable): ArrayNode {
  const end = segment.length - 4;
  const start = end < 0 ? end : end - readUint(segment.view, segment.byteOffset + end, 4);
  if (start < 0)
    throw createCorruptionError(`a segment has ${segment.length} bytes, expected at least ${segment.length - start}`);
  const array = Table.readRoot(segment.slice(start, end), 'the metadata of a Vortex array');
  const buffers = readBuffers(array, segment.slice(0, start));
  const getBuffer = (index: number): Span => {
    if (index < buffers.length) return buffers[index];
    throw createCorruptionError(`buffer index is ${index}, expected less than ${buffers.length}`);
  };
  const readNode = (table: Table, depth: number): ArrayNode => {
    const id = ids.getId(table);
    const parse = PARSERS.get(id);
    if (!parse)
      throw createUnsupportedError(`Vortex's encoding ${id}${COMPACT_IDS.includes(id) ? COMPACT_ADVICE : ''}`);
    if (depth > MAX_DEPTH)
      throw createCorruptionError(`${id} has nesting depth ${depth}, expected at most ${MAX_DEPTH}`);
    const children = table.getTables(2).map((child) => readNode(child, depth + 1));
    return new ArrayNode(id, parse, table.getBytes(1), table.getUints(3, 2).map(getBuffer), children);
  };
  return readNode(array.getTable(0), 0);
}
