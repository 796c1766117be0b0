import { createCorruptionError } from '../types/errors.ts';
import { ROW_GROUP_ROWS } from '../types/limits.ts';
import { isRecord } from '../types/type.ts';
import { ByteReader } from './byte-reader.ts';
import { readDescriptor } from './descriptor.ts';
import type { FileMetadata } from './footer.ts';
import { FRAME_HEADER_BYTES, Frame, FrameKind, SIGNATURE_BYTES } from './frame.ts';
import { ColumnChunk, RowGroup } from './row-group.ts';
import { hasSmallFrame, readSmallFrame } from './small-frame/read.ts';
import { createSmallRowGroup } from './small-frame/row-group.ts';

/** `bytes` are a signature and a single or small frame, which is verified unless this process has just written it. */
export function readOnlyFrame(bytes: Uint8Array, isJustWritten = false): FileMetadata {
  if (hasSmallFrame(bytes)) {
    const small = readSmallFrame(bytes);
    return { descriptor: small.descriptor, rowGroups: [createSmallRowGroup(small)], bytes };
  }
  const frame = new Frame(bytes, SIGNATURE_BYTES, bytes.length - SIGNATURE_BYTES);
  const reader = isJustWritten
    ? new ByteReader(bytes, SIGNATURE_BYTES + FRAME_HEADER_BYTES, bytes.length - 4)
    : frame.open(FrameKind.single);
  const descriptor = readDescriptor(reader);
  const { type } = descriptor;
  const length = reader.readNumber(0, ROW_GROUP_ROWS, 'row count');
  if (isRecord(type))
    throw createCorruptionError(`the type of a file with no footer is ${type.name}, expected no record`);
  if (length === 0) reader.expectEnd('an empty column');
  const chunk = new ColumnChunk(type, length, frame, undefined, reader.byteOffset);
  return { descriptor, rowGroups: length === 0 ? [] : [new RowGroup(type, length, [chunk], undefined)], bytes };
}
