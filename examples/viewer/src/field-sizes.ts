// The bytes of each field by encoding. They come from `explain()`, which reads headers and decodes no values.
import type { LanepackFile } from 'lanepack/io';
import type { Field } from './fields.ts';
import { clamp } from './numbers.ts';

/** Bytes by encoding id, outermost encoding first. An encoding's bytes exclude those of its children. */
export type EncodingSizes = Map<string, number>;

export interface FieldSizes {
  /** By field name. */
  readonly sizes: Map<string, EncodingSizes>;
  /** The number of row groups from which the sizes are estimated. Undefined if they are exact. */
  readonly sampleCount?: number;
}

/** A larger file is sampled, with about this many bytes. */
const MAX_FETCHED_BYTES = 4e6;
const MAX_SAMPLE_COUNT = 16;
const DEFAULT_ROW_GROUP_SIZE = 65_536;

/** An indented name, which may have line breaks, and then as in `: lanepack.packed (87 bytes for 64 values, ...)`. */
const NODE_PATTERN = /^ {2}(.*?): (\S+) \(([\d,]+) bytes? for ([\d,]+) values?, [^\n]*\)$/gms;

const parseInteger = (text: string): number => Number(text.replaceAll(',', ''));

export function addBytes(sizes: EncodingSizes, encodingId: string, byteLength: number): void {
  sizes.set(encodingId, (sizes.get(encodingId) ?? 0) + byteLength);
}

/** Adds the sizes in the `explain()` of one row group. With `rowCount`, they are scaled to that many rows. */
function addRowGroup(sizes: FieldSizes['sizes'], explanation: string, rowCount?: number): void {
  let ancestors: { indent: number; encodingId: string }[] = [];
  let fieldSizes: EncodingSizes = new Map();
  let scale = 1;
  for (const [, label, encodingId, bytesText, valueCountText] of explanation.matchAll(NODE_PATTERN)) {
    const rootSizes = sizes.get(label);
    if (rootSizes) [fieldSizes, scale] = [rootSizes, rowCount ? rowCount / parseInteger(valueCountText) : 1];
    const indent = rootSizes ? 0 : label.search(/[^ ]|$/);
    ancestors = ancestors.filter((ancestor) => ancestor.indent < indent);
    const parent = ancestors.at(-1);
    const byteLength = scale * parseInteger(bytesText);
    if (parent) addBytes(fieldSizes, parent.encodingId, -byteLength);
    addBytes(fieldSizes, encodingId, byteLength);
    ancestors.push({ indent, encodingId });
  }
}

export async function measureFieldSizes(file: LanepackFile, fields: readonly Field[]): Promise<FieldSizes> {
  const sizes = new Map(fields.map(({ name }): [string, EncodingSizes] => [name, new Map()]));
  if (file.byteLength <= MAX_FETCHED_BYTES) {
    for await (const batch of file.batches()) addRowGroup(sizes, batch.explain());
    return { sizes };
  }
  const rowGroupBytes = file.byteLength * Math.min(1, DEFAULT_ROW_GROUP_SIZE / file.length);
  const sampleCount = clamp(Math.floor(MAX_FETCHED_BYTES / rowGroupBytes), 1, MAX_SAMPLE_COUNT);
  const rowsPerSample = file.length / sampleCount;
  for (let index = 0; index < sampleCount; index++) {
    const start = Math.floor((index + 0.5) * rowsPerSample);
    for await (const batch of file.batches({ start, limit: 1 })) addRowGroup(sizes, batch.explain(), rowsPerSample);
  }
  return { sizes, sampleCount };
}
