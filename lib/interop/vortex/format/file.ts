// The end of a Vortex file: its postscript, and the data type, layout and footer that the postscript locates.
import { Span } from '../../../addon/span.ts';
import { createReader } from '../../../serde/byte-reader.ts';
import { readType } from '../../../serde/type-codec.ts';
import { createCorruptionError, createUnsupportedError } from '../../../types/errors.ts';
import { rejectOtherFormat } from '../../../types/file-formats.ts';
import { readUint, Table } from '../../flatbuffers/table.ts';
import { type DType, readDType } from './dtype.ts';
import { applyHint, HINT_KEY } from './hint.ts';

export const MAGIC = [0x56, 0x54, 0x58, 0x46];
export const VERSION = 1;

/** The version, the length of the postscript, and the magic number. */
const TRAILER_BYTES = 8;
const SEGMENT_SPEC_BYTES = 16;

/** Decodes an id on first use, because a file lists every id that its writer knew. */
export class IdTable {
  private readonly cache: string[] = [];
  private readonly specs: readonly Table[];

  constructor(specs: readonly Table[]) {
    this.specs = specs;
  }

  /** The encoding id of an array node or a layout. */
  getId(node: Table): string {
    const index = node.getUint(0, 2);
    if (index >= this.specs.length)
      throw createCorruptionError(`encoding index is ${index}, expected less than ${this.specs.length}`);
    this.cache[index] ??= this.specs[index].getString(0);
    return this.cache[index];
  }
}

function checkMagic(bytes: Uint8Array, byteOffset: number, diagnosis: string): void {
  if (MAGIC.every((byte, i) => bytes[byteOffset + i] === byte)) return;
  rejectOtherFormat(bytes, 'vortex');
  const actual = bytes.subarray(byteOffset, byteOffset + MAGIC.length).toHex();
  throw createCorruptionError(
    `${diagnosis}: the magic number at offset ${byteOffset} is 0x${actual}, expected 0x56545846 ("VTXF")`,
  );
}

export class VortexFile {
  readonly dtype: DType;
  readonly layout: Table;
  readonly arrayIds: IdTable;
  readonly layoutIds: IdTable;
  readonly byteLength: number;
  private readonly bytes: Span;
  private readonly segmentSpecs: Span;
  private claimedBytes = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = Span.of(bytes);
    this.byteLength = bytes.length;
    const postscript = this.readPostscript(bytes);
    if (!postscript.has(0)) throw createUnsupportedError('a Vortex file without a data type');
    const readRoot = (slot: number, name: string): Table =>
      Table.readRoot(this.readExtent(postscript.getTable(slot), name), name);
    const hint = postscript.getTables(4).find((entry) => entry.getString(0) === HINT_KEY);
    const hintType = hint && readType(createReader(this.readExtent(hint.getTable(1), HINT_KEY)));
    this.dtype = applyHint(readDType(readRoot(0, 'the Vortex data type')), hintType);
    this.layout = readRoot(1, 'the Vortex layout');
    const footer = readRoot(3, 'the Vortex footer');
    this.arrayIds = new IdTable(footer.getTables(0));
    this.layoutIds = new IdTable(footer.getTables(1));
    this.segmentSpecs = footer.getBytes(2, SEGMENT_SPEC_BYTES);
  }

  private readPostscript(bytes: Uint8Array): Table {
    checkMagic(bytes, 0, 'the input is not a Vortex file');
    const end = Math.max(bytes.length - TRAILER_BYTES, MAGIC.length);
    checkMagic(bytes, end + 4, 'the Vortex file is truncated or has trailing bytes');
    const [version, byteLength] = [end, end + 2].map((offset) => this.bytes.view.getUint16(offset, true));
    if (version !== VERSION) throw createUnsupportedError(`version ${version} of Vortex's format`);
    const name = 'the Vortex postscript';
    return Table.readRoot(this.readRange(end - byteLength, byteLength, name), name);
  }

  private readRange(start: number, byteLength: number, name: string): Span {
    const end = start + byteLength;
    if (start >= 0 && end <= this.byteLength) return this.bytes.slice(start, end);
    throw createCorruptionError(
      `${name} spans bytes ${start} to ${end}, expected a range within ${this.byteLength} bytes`,
    );
  }

  private readExtent(extent: Table, name: string): Span {
    return this.readRange(extent.getUint(0, 8), extent.getUint(1, 4), name);
  }

  /** Each segment belongs to one layout, so the claimed segments together cannot exceed the file. */
  claimSegment(index: number): Span {
    const { view, byteOffset, length } = this.segmentSpecs;
    const count = length / SEGMENT_SPEC_BYTES;
    if (index >= count) throw createCorruptionError(`segment index is ${index}, expected less than ${count}`);
    const spec = byteOffset + index * SEGMENT_SPEC_BYTES;
    const segment = this.readRange(readUint(view, spec, 8), readUint(view, spec + 8, 4), `segment ${index}`);
    this.claimedBytes += segment.length;
    if (this.claimedBytes <= this.byteLength) return segment;
    throw createCorruptionError(
      `segments overlap: they total ${this.claimedBytes} bytes, expected at most ${this.byteLength}`,
    );
  }
}
