import { MAX_SMALL_ARRAY_VALUES } from '../../addon/small-frame-kernels.ts';
import type { Span } from '../../addon/span.ts';
import { type ColumnDescriptor, createDescriptor } from '../descriptor.ts';
import { Frame, FrameKind, SIGNATURE_BYTES } from '../frame.ts';
import type { SmallSchema } from './schema.ts';
import { readStoredType } from './stored-type.ts';

/** A small frame that has been verified, but not decoded. */
export interface SmallFrame {
  readonly frame: Frame;
  readonly descriptor: ColumnDescriptor;
  readonly schema: SmallSchema;
  readonly rowCount: number;
  readonly stream: Span;
}

export const hasSmallFrame = (file: Uint8Array): boolean => file[SIGNATURE_BYTES] === FrameKind.small;

/** The caller has checked the signature of `file`. */
export function readSmallFrame(file: Uint8Array): SmallFrame {
  const frame = new Frame(file, SIGNATURE_BYTES, file.length - SIGNATURE_BYTES);
  const reader = frame.open(FrameKind.small);
  const flags = reader.readByte('descriptor flags');
  const schema = readStoredType(reader);
  const rowCount = reader.readNumber(1, MAX_SMALL_ARRAY_VALUES, 'row count');
  const stream = reader.readBuffer(1, reader.remainingBytes, 'stream');
  return { frame, descriptor: createDescriptor(flags, schema.type), schema, rowCount, stream };
}
